#!/usr/bin/env bash
# Removes tailnet-lb from the current kubectl context, in a safe order. An interrupted run can be repeated.
#   operator     the controllers, hooks and RBAC. Proxies keep running and a new install picks them up.
#   devices      every Exposure and pool, and so every device.
#   everything   devices, operator, then the CRDs.
set -euo pipefail

OURS=app.kubernetes.io/name=tailnet-lb,app.kubernetes.io/component=operator
# Members come before their pools, which must still run to withdraw them.
PARENTS=(exposures.tailnet-lb.dev clusterconfigs.tailscale.com proxygroups.tailscale.com)
# Longer than the default DEVICE_DELETE_DEADLINE_SECONDS, after which the hooks let go.
TIMEOUT_SECONDS=${TIMEOUT_SECONDS:-1200}
# How long Metacontroller may go on writing for a controller that was just deleted.
SETTLE_SECONDS=3

fail() {
  echo "error: $*" >&2
  exit 1
}

is_served() { grep -qx "$1" <<<"$served"; }

# each KIND FIELDS: one line of JSONPath fields for each object.
each() {
  if is_served "$1"; then kubectl get "$1" --all-namespaces --output "jsonpath={range .items[*]}$2{'\n'}{end}"; fi
}

hooks_field() { kubectl get deployments --all-namespaces --selector "$OURS" --output "jsonpath={.items[*]$1}"; }

# remove_items NAMESPACE OBJECT LIST FIELDS UNWANTED: drops the items of a list that have a field among the unwanted words.
remove_items() {
  local target=(--namespace "${1:-default}" "$2") list=$3 fields=$4 unwanted=" $5 "
  local listing version index item word removals
  [[ $list != .status.* ]] || target+=(--subresource status)
  for _ in 1 2 3 4 5; do
    listing=$(kubectl get --ignore-not-found --namespace "${1:-default}" "$2" \
      --output "jsonpath={.metadata.resourceVersion}{'\n'}{range ${list}[*]}$fields{'\n'}{end}")
    index=0 removals=
    {
      read -r version
      while read -r item; do
        for word in $item; do
          # Last item first, so that the other indexes hold.
          [[ $unwanted == *" $word "* ]] && removals=",{\"op\":\"remove\",\"path\":\"${list//.//}/$index\"}$removals" && break
        done
        index=$((index + 1))
      done
    } <<<"$listing"
    [[ -n $removals ]] || return 0
    kubectl patch "${target[@]}" --type json \
      --patch "[{\"op\":\"replace\",\"path\":\"/metadata/resourceVersion\",\"value\":\"$version\"}$removals]" && return
  done
  fail "could not change $list of $2"
}

stop_controllers() {
  local kind
  for kind; do
    if is_served "$kind.metacontroller.k8s.io"; then kubectl delete "$kind.metacontroller.k8s.io" --selector "$OURS"; fi
  done
  sleep $SETTLE_SECONDS
}

strip_finalizers() {
  local kind objects name namespace
  for kind in "${PARENTS[@]}"; do
    objects=$(each "$kind" '{.metadata.name} {.metadata.namespace}')
    while read -r name namespace; do
      [[ -n $name ]] || continue
      remove_items "$namespace" "$kind/$name" .metadata.finalizers '{@}' \
        "metacontroller.io/compositecontroller-tailnet-lb-${kind%%.*}"
    done <<<"$objects"
  done
}

# Runs while the Exposures still say which addresses are ours. Other controllers' entries stay.
clear_addresses() {
  local sources namespace kind name addresses
  sources=$(each "${PARENTS[0]}" \
    '{.metadata.namespace} {.spec.source.kind} {.spec.source.name} {.status.addresses[*].hostname} {.status.addresses[*].ips[*]}')
  while read -r namespace kind name addresses; do
    [[ $kind == Service || $kind == Ingress ]] || continue
    remove_items "$namespace" "$kind/$name" .status.loadBalancer.ingress '{.ip} {.hostname}' "$addresses"
  done <<<"$sources"
}

# A Service that was refused has our condition and may have no Exposure.
clear_services() {
  local services namespace name condition external_ips
  services=$(kubectl get services --all-namespaces --output "jsonpath={range .items[*]}{.metadata.namespace}|{.metadata.name}|\
{.status.conditions[?(@.type=='TailscaleProxyReady')].type}{'\n'}{end}")
  while IFS='|' read -r namespace name condition; do
    [[ -n $condition ]] || continue
    external_ips=$(kubectl get --ignore-not-found --namespace "$namespace" "service/$name" \
      --output 'jsonpath={.metadata.annotations.tailnet-lb\.dev/external-ips}')
    if [[ -n $external_ips ]]; then
      remove_items "$namespace" "service/$name" .spec.externalIPs '{@}' "${external_ips//,/ }"
      kubectl annotate --namespace "$namespace" "service/$name" tailnet-lb.dev/external-ips-
    fi
    remove_items "$namespace" "service/$name" .status.conditions '{.type}' "$condition"
  done <<<"$services"
}

# Without its controller and the hooks, an object would vanish and leave its devices in the tailnet.
require_controllers() {
  local kind objects available running
  available=$(hooks_field .status.availableReplicas)
  running=$(each compositecontrollers.metacontroller.k8s.io '{.metadata.name}')
  for kind in "${PARENTS[@]}"; do
    objects=$(each "$kind" '{.metadata.name}')
    [[ -n $objects ]] || continue
    if [[ -z $available ]] || ! grep -qx "tailnet-lb-${kind%%.*}" <<<"$running"; then
      fail "tailnet-lb is not serving ${kind%%.*}, so their devices cannot be deleted. Install it again first."
    fi
  done
}

delete_and_wait() {
  local kind=$1 deadline=$((SECONDS + TIMEOUT_SECONDS)) left
  is_served "$kind" || return 0
  kubectl delete "$kind" --all --all-namespaces --wait=false
  while true; do
    left=$(each "$kind" '{.metadata.name}')
    [[ -n $left ]] || return 0
    ((SECONDS < deadline)) || fail "$kind remain after $TIMEOUT_SECONDS s. See why with: kubectl describe $kind -A"
    sleep 1
  done
}

remove_devices() {
  local kind abandoned
  require_controllers
  stop_controllers decoratorcontrollers
  clear_addresses
  clear_services
  for kind in "${PARENTS[@]}"; do delete_and_wait "$kind"; done
  abandoned=$(kubectl get configmaps --all-namespaces --field-selector metadata.name=tailnet-lb-abandoned-devices \
    --selector app.kubernetes.io/name=tailnet-lb --output 'jsonpath={.items[*].data}')
  [[ -z $abandoned ]] || echo "These devices could not be deleted; remove them in the control plane: $abandoned"
}

refuse_helm_release() {
  local release
  release=$(hooks_field '.metadata.annotations.meta\.helm\.sh/release-name')
  [[ -z $release ]] ||
    fail "Helm manages this install. Run 'helm uninstall $release', after 'make delete-devices' if the devices should go."
}

remove_operator() {
  stop_controllers decoratorcontrollers compositecontrollers
  strip_finalizers
  # The admission policy goes last: it fences the rights that the bindings grant.
  kubectl delete --all-namespaces --selector "$OURS" \
    deployments,services,poddisruptionbudgets,networkpolicies,secrets,rolebindings,roles,serviceaccounts
  kubectl delete --selector "$OURS" \
    clusterrolebindings,clusterroles,ingressclasses,validatingadmissionpolicybindings,validatingadmissionpolicies
}

case ${1:-} in
  operator | devices | everything) served=$(kubectl get crds --output "jsonpath={range .items[*]}{.metadata.name}{'\n'}{end}") ;;
  *)
    echo "usage: $0 operator|devices|everything" >&2
    exit 2
    ;;
esac

case $1 in
  operator)
    refuse_helm_release
    remove_operator
    echo 'Removed. Proxies, devices, CRDs and the namespace remain; a new install picks them up.'
    ;;
  devices) remove_devices ;;
  everything)
    refuse_helm_release
    remove_devices
    remove_operator
    kubectl delete crds --selector app.kubernetes.io/name=tailnet-lb
    echo 'Removed. Only the namespace remains, with your credentials and the list of abandoned devices.'
    ;;
esac
