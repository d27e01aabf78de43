#!/usr/bin/env node
// The morph command: "morphogen pipeline status" and "reset" under a short name.
import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import { unstartable } from "./unstartable.mjs";

const help = `morph shows and resets the Morphogen pipeline of the git repository that you are in.

  morph status [--json]  Show its phases, tasks and cost, and what to do next
  morph reset [PHASE]    Go back to spark, plan, work, review or ship; with no PHASE, drop the pipeline
  morph help             Show this

To run a pipeline, type /morph:run IDEA in pi, or "morphogen pipeline run IDEA" in a shell.`;

/** @param {string} message */
function refuse(message) {
  console.error(`morph: ${message}`);
  return 2; // as morphogen does for bad input
}

/**
 * @param {string[]} args
 * @returns {number} the exit status
 */
function main([command = "help", ...rest]) {
  if (["help", "--help", "-h"].includes(command)) {
    console.log(help);
    return 0;
  }
  if (command !== "status" && command !== "reset") return refuse(`there is no command ${JSON.stringify(command)}; use status, reset or help`);
  const { error, signal, status } = spawnSync("morphogen", ["pipeline", command, ...rest], { stdio: "inherit" });
  if (error) return refuse(unstartable(error));
  return signal ? 128 + constants.signals[signal] : Number(status);
}

process.exitCode = main(process.argv.slice(2));
