#!/bin/bash
# Follows docs/security.md, whose blocks of commands are the arguments, on three machines made of
# network namespaces. It must itself run in new namespaces, where it is the operator's machine.
set -eu
make_secrets=$1 start_node=$2 administer=$3 use=$4
machines=(10.0.0.1 10.0.0.2 10.0.0.3)

mount -t tmpfs none /run
ip link add switch type bridge
ip address add 10.0.0.100/24 dev switch
ip link set switch up
for me in "${machines[@]}"; do
  ip netns add "$me"
  ip link add "to$me" master switch up type veth peer name eth0 netns "$me"
  ip -n "$me" address add "$me/24" dev eth0
  ip -n "$me" link set eth0 up
  ip -n "$me" link set lo up
done
ip link set lo up

refused() { echo "$1: $(timeout 20 "${@:2}" 2>&1)"; }
refused "open --listen" troupe start --in-memory --listen 10.0.0.100:7400
refused "open --mysql" troupe start --in-memory --mysql 0.0.0.0:7401

eval "$make_secrets"
for me in "${machines[@]}"; do
  mkdir -p "$me/secrets"
  cp -r "secrets/$me" "$me/secrets"
  mkfifo "$me/output"
  (cd "$me" && ME=$me exec ip netns exec "$me" bash -c "$start_node" >output) &
  exec {output}<"$me/output"
  outputs+=("$output")
done
for output in "${outputs[@]}"; do read -r -t 60 -u "$output"; done
eval "$administer"
(eval "$use")

refused stranger troupe status --addr 10.0.0.1
TROUPE_PASSWORD='correct horse battery' refused clerk troupe drain 10.0.0.3:7400 --addr "${ADMIN/admin/clerk}"
troupe accept-loss --addr "$ADMIN"
timeout 60 troupe drain 10.0.0.3:7400 --addr "$ADMIN"
troupe sql --addr "$ADMIN" -e 'SELECT name FROM shop.item'
