package io.letomq.cli.internal.data;

import io.letomq.cli.internal.output.Terminal;
import io.letomq.migrations.copy.Progress;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** A bar for each stage on a terminal, and a line for each in a log. Both go to stderr. */
final class TerminalProgress implements Progress {
  private static final int REDRAW_MILLIS = 250;

  @Override
  public Stage begin(String stage, long entryCount) {
    if (!Terminal.isPresent()) {
      System.err.println(
          entryCount < 0 ? stage + "..." : stage + " " + entryCount + " messages...");
      return entries -> {};
    }
    ProgressBar bar =
        new ProgressBarBuilder()
            .setTaskName(stage)
            .setInitialMax(entryCount)
            .setStyle(ProgressBarStyle.ASCII)
            .setUpdateIntervalMillis(REDRAW_MILLIS)
            .showSpeed()
            .build();
    return new Stage() {
      @Override
      public void advance(int entries) {
        bar.stepBy(entries);
      }

      @Override
      public void close() {
        bar.close();
      }
    };
  }
}
