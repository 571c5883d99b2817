# IMG replaces the image that OVERLAY names. OVERLAY is manifests, or a kustomization of yours that builds on it.
IMG ?=
OVERLAY ?= manifests
CONTAINER_TOOL ?= docker
export IMG OVERLAY

.PHONY: help image template deploy undeploy delete-devices purge

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "%-16s%s\n", $$1, $$2 }'

image: ## Build the image as IMG, or as tailnet-lb:dev
	$(CONTAINER_TOOL) build $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) --tag "$${IMG:-tailnet-lb:dev}" .

template: ## Print what deploy applies
	@manifests/template.sh

deploy: ## Install or upgrade in the current kubectl context
	@objects=$$(manifests/template.sh) && printf '%s\n' "$$objects" | kubectl apply -f -

undeploy: ## Remove the controllers and hooks; proxies and devices stay
	@manifests/remove.sh operator

delete-devices: ## DELETE every proxy, pool and device of this cluster
	@manifests/remove.sh devices

purge: ## DELETE every device, then the controllers, hooks and CRDs
	@manifests/remove.sh everything
