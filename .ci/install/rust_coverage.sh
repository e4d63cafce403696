# llvm-cov reads only the profiles of its own LLVM version, so it must be that of rustc.
llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
[ -x "$TOOLS/llvm-$llvm/bin/llvm-cov" ] || micromamba create -y -q -p "$TOOLS/llvm-$llvm" -c conda-forge "llvm-tools=$llvm"
export LLVM_COV="$TOOLS/llvm-$llvm/bin/llvm-cov" LLVM_PROFDATA="$TOOLS/llvm-$llvm/bin/llvm-profdata"
