package io.letomq.cli.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.letomq.core.store.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;

/** Writes files that hold secrets. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /**
   * Replaces the file in one step. A new one is for its owner alone. An old one keeps its owner and
   * permissions, so that an edit by root does not lock the broker out.
   */
  public static void write(Path file, String text) throws IOException {
    write(file, text.getBytes(UTF_8));
  }

  /** As for text. */
  public static void write(Path file, byte[] content) throws IOException {
    boolean exists = Files.exists(file);
    Path target = exists ? file.toRealPath() : file.toAbsolutePath();
    Path draft = Files.createTempFile(target.getParent(), ".draft", null);
    try {
      Files.write(draft, content, WRITE, SYNC);
      PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
      if (exists && view != null) {
        PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
        view.setPermissions(old.permissions());
        view.setGroup(old.group());
        view.setOwner(old.owner());
      }
      Files.move(draft, target, ATOMIC_MOVE);
      Folders.sync(requireNonNull(target.getParent()));
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /**
   * Replacing a file needs no right to write it, and root has every right, so this asks its mode.
   */
  public static boolean isMeantToBeWritten(Path file) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    return Files.isWritable(file)
        && (view == null
            || view.readAttributes().permissions().contains(PosixFilePermission.OWNER_WRITE));
  }
}
