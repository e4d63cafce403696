# In a copy, because `harness init` would hand out any bin/ or obj/ left in the kit's folder.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
for engine in adapters/kits/csharp{,/functions} test/kit-engines/{,functions/}csharp bench/recording/csharp; do
  cp adapters/kits/csharp/*.* "$copy"
  cp "$engine"/*.cs "$copy"
  dotnet format whitespace "$copy" --folder --verify-no-changes
  dotnet build "$copy" --no-incremental --disable-build-servers --verbosity quiet -warnaserror -p:AnalysisMode=Minimum
done

cp adapters/hooks/csharp/Trace.cs "$copy"
dotnet format whitespace adapters/hooks/csharp --folder --verify-no-changes
dotnet build "$copy" --disable-build-servers --verbosity quiet -warnaserror -p:AnalysisMode=Minimum

dotnet format whitespace test/unity --folder --verify-no-changes
rm -rf "${copy:?}"/*
cp adapters/kits/csharp/Kit.cs test/unity/kit.csproj "$copy"
"$DOTNET_8" build "$copy" --disable-build-servers --verbosity quiet -warnaserror -p:AnalysisMode=Minimum
