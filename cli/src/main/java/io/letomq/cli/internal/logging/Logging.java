package io.letomq.cli.internal.logging;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import io.letomq.cli.internal.config.LogSettings;
import io.letomq.core.management.Management;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Sets Logback up in code, which starts far quicker than its XML. A file of the user's wins. */
public final class Logging {
  private static final String USERS_FILE_PROPERTY = "logback.configurationFile";
  private static final FileSize FILE_SIZE = new FileSize(20 * FileSize.MB_COEFFICIENT);
  private static final int OLD_FILES = 5;
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069&&[^\\t]]");

  private Logging() {}

  /** For a command that ends by itself: warnings go to stderr, beside its output. */
  public static void forTool(boolean verbose) {
    if (System.getProperty(USERS_FILE_PROPERTY) != null) return;
    context().reset();
    root().setLevel(verbose ? Level.INFO : Level.ERROR);
    context().getLogger("io.letomq").setLevel(verbose ? Level.DEBUG : Level.WARN);
    // What these libraries warn of, the store or the command says in its own words.
    for (String library : List.of("org.jooq", "com.zaxxer.hikari")) {
      context().getLogger(library).setLevel(verbose ? Level.INFO : Level.ERROR);
    }
    // These also log each error that they throw, even one that is overcome by trying again.
    for (String library : List.of("org.flywaydb", "org.mariadb", "org.apache.qpid")) {
      context().getLogger(library).setLevel(verbose ? Level.INFO : Level.OFF);
    }
    attach(root(), console("System.err"), LogSettings.Format.TEXT);
  }

  /** Turns a tool's logging into a broker's: events go to stdout and to a rotated file. */
  public static void forBroker(Path file, LogSettings.Format format) {
    if (System.getProperty(USERS_FILE_PROPERTY) != null) return;
    root().detachAndStopAllAppenders();
    if (!root().isInfoEnabled()) {
      root().setLevel(Level.WARN);
      context().getLogger("io.letomq").setLevel(Level.INFO);
    }
    attach(root(), console("System.out"), format);
    attach(root(), rotated(file), format);
    Logger audit = context().getLogger(Management.AUDIT_LOGGER);
    audit.setAdditive(false);
    attach(audit, rotated(file.resolveSibling("audit.log")), format);
  }

  /** Prints to stderr, with the care that a log line gets. */
  public static void printStackTrace(Throwable thrown) {
    System.err.print(LineLayout.stackTrace(new ThrowableProxy(thrown)));
  }

  /** The text with line breaks and terminal controls spelled out. */
  public static String oneLine(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(spelled(found.group().charAt(0))));
  }

  private static String spelled(char control) {
    return control == '\n' ? "\\n" : "\\u%04x".formatted((int) control);
  }

  private static ConsoleAppender<ILoggingEvent> console(String target) {
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setTarget(target);
    return console;
  }

  private static RollingFileAppender<ILoggingEvent> rotated(Path file) {
    RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
    appender.setFile(file.toString());
    FixedWindowRollingPolicy rolling = new FixedWindowRollingPolicy();
    rolling.setContext(context());
    rolling.setParent(appender);
    rolling.setFileNamePattern(file.toString().replace("%", "\\%").replace("(", "\\(") + ".%i");
    rolling.setMaxIndex(OLD_FILES);
    rolling.start();
    SizeBasedTriggeringPolicy<ILoggingEvent> trigger = new SizeBasedTriggeringPolicy<>();
    trigger.setContext(context());
    trigger.setMaxFileSize(FILE_SIZE);
    trigger.start();
    appender.setRollingPolicy(rolling);
    appender.setTriggeringPolicy(trigger);
    return appender;
  }

  private static void attach(
      Logger logger, OutputStreamAppender<ILoggingEvent> appender, LogSettings.Format format) {
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setLayout(format == LogSettings.Format.JSON ? new JsonLayout() : new LineLayout());
    encoder.setCharset(UTF_8);
    appender.setContext(context());
    appender.setName(logger.getName() + " " + appender.getClass().getSimpleName());
    appender.setEncoder(encoder);
    appender.start();
    logger.addAppender(appender);
  }

  private static Logger root() {
    return context().getLogger(Logger.ROOT_LOGGER_NAME);
  }

  private static LoggerContext context() {
    return (LoggerContext) LoggerFactory.getILoggerFactory();
  }
}
