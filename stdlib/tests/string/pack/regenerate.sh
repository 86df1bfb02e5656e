#!/bin/sh
# Rewrites golden.txt with what the `lua` on PATH, which must be a 64-bit Lua 5.5, makes of cases.lua.
set -eu
cd "$(dirname "$0")"
golden=$(lua -e 'assert(_VERSION == "Lua 5.5", "this needs Lua 5.5") io.write(dofile("cases.lua"))')
printf '%s\n' "$golden" > golden.txt
