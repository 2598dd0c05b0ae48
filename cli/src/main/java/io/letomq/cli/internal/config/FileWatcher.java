package io.letomq.cli.internal.config;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Hands over each new content of a file, on a thread of its own. A missing file is empty. */
public final class FileWatcher implements AutoCloseable {
  private final Path file;
  private final Consumer<byte[]> apply;
  private final Consumer<String> complain;
  private final ScheduledExecutorService thread;
  private byte[] lastRead;
  private byte[] judged;
  private String lastProblem = "";

  /**
   * Starts watching.
   *
   * @param content what the file held when it was last applied
   * @param apply may refuse a content by throwing
   * @param complain is told once why the file cannot be read or applied
   */
  public FileWatcher(
      Path file,
      byte[] content,
      Duration period,
      Consumer<byte[]> apply,
      Consumer<String> complain) {
    this.file = file;
    this.apply = apply;
    this.complain = complain;
    lastRead = content;
    judged = content;
    thread =
        Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("leto-watch", true));
    thread.scheduleWithFixedDelay(
        this::reread, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void reread() {
    try {
      byte[] content = YamlReader.bytesOrNone(file);
      // An editor may be half way through saving, so two reads in a row must agree.
      boolean settled = Arrays.equals(content, lastRead);
      lastRead = content;
      if (!settled || Arrays.equals(content, judged)) return;
      judged = content;
      lastProblem = "";
      apply.accept(content);
    } catch (IOException unreadable) {
      report(unreadable.toString());
    } catch (RuntimeException refused) {
      report(String.valueOf(refused.getMessage()));
    }
  }

  private void report(String problem) {
    if (!problem.equals(lastProblem)) complain.accept(Secrets.maskUrls(problem));
    lastProblem = problem;
  }
}
