import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { Project } from "./harness.js";

/** A project that `harness init` has written. */
export async function starter(language = "python") {
  const project = new Project();
  await project.ok("init", ".", "--lang", language);
  return project;
}

export const lineOf = (project: Project, file: string, text: string) =>
  project
    .read(file)
    .split("\n")
    .findIndex((line) => line.includes(text)) + 1;

export const GIT_ENV = {
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
  GIT_CONFIG_GLOBAL: "/dev/null",
};

export function git(project: Project, ...words: string[]) {
  const env = { ...process.env, ...GIT_ENV };
  const { status, stdout, stderr } = spawnSync("git", words, { cwd: project.dir, env, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  return stdout.trim();
}

export function commit(project: Project, subject: string) {
  git(project, "init", "-q", "-b", "main");
  git(project, "add", "-A");
  git(project, "commit", "-q", "--allow-empty", "-m", subject);
  return git(project, "rev-parse", "HEAD");
}
