/**
 * Says why the morphogen binary did not start, and what to do.
 * @param {unknown} cause the error of spawning it
 */
export function unstartable(cause) {
  const isMissing = cause instanceof Error && "code" in cause && cause.code === "ENOENT";
  const why = isMissing ? "morphogen is not on the PATH" : `morphogen could not be started (${cause})`;
  return `${why}; run "go install ./cmd/..." in a clone of Morphogen, and put Go's bin folder (usually ~/go/bin) on the PATH`;
}
