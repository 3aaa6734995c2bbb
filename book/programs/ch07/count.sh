#!/bin/sh
# Counts the buffers and the loop nests in each function of the IR on standard input.
awk '
  /^  func.func @/   { split($2, words, "("); name = words[1]; buffers = nests = 0 }
  /memref.alloc\(/   { buffers++ }
  /^    affine.for / { nests++ }
  /^  }/ && name     { print name ": buffers " buffers ", loop nests " nests; name = "" }
'
