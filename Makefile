# IMG replaces the image that OVERLAY names. OVERLAY is manifests, or a kustomization of yours that builds on it.
IMG ?=
OVERLAY ?= manifests
CONTAINER_TOOL ?= docker
export IMG OVERLAY CONTAINER_TOOL
CLI := dist/main.js

.PHONY: help install image template deploy undeploy delete-devices purge

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "%-16s%s\n", $$1, $$2 }'

install: ## Do everything: Metacontroller, the image, the manifests and the credentials; see docs/install.md
	@manifests/install.sh

# Debian 12's buildah and podman leave BUILDPLATFORM empty, and would then run npm under emulation.
OWN_CPU = $(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(shell uname -m)))
OWN_PLATFORM = $(if $(filter buildah podman,$(notdir $(CONTAINER_TOOL))), --build-arg BUILDPLATFORM=linux/$(OWN_CPU))

image: ## Build the image as IMG, or as tailnet-lb:dev, for PLATFORMS or else this machine
	$(CONTAINER_TOOL) build $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) $(if $(PLATFORMS),--platform "$$PLATFORMS"$(OWN_PLATFORM)) --tag "$${IMG:-tailnet-lb:dev}" .

template: ## Print what deploy applies
	@manifests/template.sh

deploy: ## Install or upgrade in the current kubectl context
	@manifests/deploy.sh

undeploy: $(CLI) ## Remove the controllers and hooks; proxies and devices stay
	@node $(CLI) remove operator

delete-devices: $(CLI) ## DELETE every proxy, pool and device of this cluster
	@node $(CLI) remove devices

purge: $(CLI) ## DELETE every device, then the controllers, hooks and CRDs
	@node $(CLI) remove everything

# A fresh checkout builds the command line first.
$(CLI): bundle.js package-lock.json $(shell find hooks -name '*.ts')
	@command -v npm >/dev/null || { echo 'This needs Node 20.20 or later, with npm.' >&2; exit 2; }
	npm ls >/dev/null 2>&1 || npm ci --include=dev --ignore-scripts
	npm run build
