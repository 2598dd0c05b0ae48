package io.letomq.migrations.copy;

/**
 * The bounds within which a {@link LiveMove} stays, or else gives up.
 *
 * @param batchBytes of one commit to the target
 * @param backlogMemoryBytes of the commits that wait to go to the target or to the backlog's file
 * @param backlogFileBytes of that file, which also takes no more than half of the free space
 * @param holdMs for which the broker's commits are held
 * @param patienceMs for which the target may be silent or gain no ground, and for which an
 *     application's transaction may stay open
 */
public record MoveLimits(
    long batchBytes, long backlogMemoryBytes, long backlogFileBytes, long holdMs, long patienceMs) {
  /** The hold leaves room, within two seconds, for the target's first commit after it. */
  public static final MoveLimits DEFAULT =
      new MoveLimits(1 << 20, Runtime.getRuntime().maxMemory() / 8, 64L << 30, 1_000, 20_000);
}
