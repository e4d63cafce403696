import { has } from "./toolchain.js";

/** The starters whose values can be traced: each one's source, and whether its toolchain is there. */
export const TRACED_STARTERS: { language: string; file: string; isInstalled: boolean }[] = [
  { language: "typescript", file: "engine.ts", isInstalled: true },
  { language: "python", file: "engine.py", isInstalled: has("Python", ["python3", "--version"]) },
  { language: "go", file: "engine.go", isInstalled: has("Go", ["go", "version"]) },
  { language: "rust", file: "engine.rs", isInstalled: has("Cargo", ["cargo", "--version"]) },
  { language: "c", file: "engine.c", isInstalled: has("GCC", ["gcc", "--version"]) },
  { language: "cpp", file: "engine.cpp", isInstalled: has("CMake", ["cmake", "--version"]) },
  { language: "csharp", file: "Barrel.cs", isInstalled: has(".NET", ["dotnet", "--version"]) },
  { language: "java", file: "src/main/java/barrel/Barrel.java", isInstalled: has("Maven", ["mvn", "--version"]) },
];
