#!/bin/sh
# Succeeds if the program that it is given still has the fault. A shortened one may never end.
timeout 10 cargo run -q -p ch13 -- "$1" -O0 12 2>&1 | grep -q 'division by zero'
