# Each of these runs for seconds, too short for the optimising JIT to repay its cost.
quick=-XX:TieredStopAtLevel=1
git ls-files -z '*.java' | xargs -0 java "$quick" -jar "$TOOLS"/java/google-java-format-*.jar --dry-run --set-exit-if-changed
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
for engine in adapters/kits/java{,/functions} test/kit-engines/{,functions/}java bench/recording/java; do
  javac -J"$quick" --release 17 -Xlint:all -Werror -cp "$TOOLS/java/target/dependency/*" -d "$classes" \
    adapters/kits/java/src/main/java/harness/*.java "$engine"/src/main/java/barrel/*.java
done
javac -J"$quick" --release 17 -Xlint:all -Werror -d "$classes" adapters/hooks/java/Trace.java
