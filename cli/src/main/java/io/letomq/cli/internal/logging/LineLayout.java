package io.letomq.cli.internal.logging;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import io.letomq.cli.internal.config.Secrets;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.stream.Collectors;

/**
 * One line for each event. Only an event's first line starts at the margin, and text from clients
 * cannot start another, so no client can forge an event.
 */
final class LineLayout extends LayoutBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

  @Override
  public String doLayout(ILoggingEvent event) {
    StringBuilder lines = new StringBuilder(TIME.format(event.getInstant()));
    lines.append(String.format(" %-5s ", event.getLevel()));
    lines.append(Logging.oneLine(Secrets.maskUrls(String.valueOf(event.getFormattedMessage()))));
    lines.append('\n');
    IThrowableProxy thrown = event.getThrowableProxy();
    return lines.append(thrown == null ? "" : stackTrace(thrown)).toString();
  }

  static String stackTrace(IThrowableProxy thrown) {
    return Secrets.maskUrls(ThrowableProxyUtil.asString(thrown))
        .lines()
        .map(line -> "    " + Logging.oneLine(line) + "\n")
        .collect(Collectors.joining());
  }
}
