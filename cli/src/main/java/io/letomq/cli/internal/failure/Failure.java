package io.letomq.cli.internal.failure;

import io.letomq.core.node.NodeException;
import io.letomq.core.store.StoreException;
import io.letomq.migrations.copy.CopyException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** What the user is told about an exception, and the exit status that goes with it. */
public record Failure(int exitStatus, String message) {
  public static final int FAILED = 1;
  public static final int USAGE = 2;

  public static Failure of(Throwable thrown) {
    Throwable cause = thrown.getCause();
    if (cause != null && isWrapper(thrown)) return of(cause);
    String text = String.valueOf(thrown.getMessage());
    if (thrown instanceof CommandException command) return new Failure(command.exitStatus(), text);
    if (thrown instanceof CopyException) return new Failure(FAILED, text);
    if (thrown instanceof ConfigurationException) return new Failure(USAGE, text);
    if (thrown instanceof StoreException store) {
      return new Failure(
          store.problem() == StoreException.Problem.MISCONFIGURED ? USAGE : FAILED, text);
    }
    return new Failure(FAILED, explanation(thrown, text));
  }

  private static boolean isWrapper(Throwable thrown) {
    return thrown instanceof CompletionException
        || thrown instanceof ExecutionException
        || thrown instanceof UncheckedIOException;
  }

  private static String explanation(Throwable thrown, String text) {
    if (thrown instanceof NoSuchFileException) return text + " does not exist. Check the path.";
    if (thrown instanceof FileAlreadyExistsException) {
      return text + " is in the way. Move it, or choose another name.";
    }
    if (thrown instanceof AccessDeniedException) {
      return "No permission for " + text + ". Run this as its owner, or change its permissions.";
    }
    if (thrown instanceof IOException || thrown instanceof NodeException) return text;
    return "Unexpected " + thrown + ". Run again with --verbose, and report what it prints.";
  }
}
