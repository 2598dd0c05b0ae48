package io.letomq.migrations.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.core.message.MalformedMessageException;
import io.letomq.core.message.MessageFormats;
import io.letomq.core.store.Change;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * A store's contents as one file: a signature, a version, and frames. A frame is a length, its
 * complement, one item, and the CRC-32C of all items so far, so that a lost or displaced frame
 * shows too. An empty frame ends the file. Numbers are 32 bits, big-endian.
 */
public final class Archive implements Contents {
  static final String SIGNATURE = "Leto archive\n";
  static final int VERSION = 1;
  static final int BUFFER_BYTES = 256 * 1024;
  private static final int FRAMING_BYTES = 3 * Integer.BYTES;

  private interface Source {
    InputStream open() throws IOException;
  }

  private final String name;
  private final Source source;
  private final MessageFormats formats;

  public Archive(Path file, MessageFormats formats) {
    this(file.toString(), () -> Files.newInputStream(file), formats);
  }

  /** One that can be read only once, which closes the stream. */
  public Archive(String name, InputStream in, MessageFormats formats) {
    this(name, () -> in, formats);
  }

  private Archive(String name, Source source, MessageFormats formats) {
    this.name = name;
    this.source = source;
    this.formats = formats;
  }

  /** Whether the file starts as an archive does. */
  public static boolean isOne(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return hasSignature(in);
    }
  }

  @Override
  public void streamTo(Consumer<Change> sink) {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(source.open(), BUFFER_BYTES))) {
      if (!hasSignature(in)) throw refusal("is not a Leto archive");
      requireKnown(in.readInt());
      readFrames(in, sink);
    } catch (EOFException end) {
      throw refusal("is cut short");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void readFrames(DataInputStream in, Consumer<Change> sink) throws IOException {
    CRC32C checksum = new CRC32C();

    for (long offset = SIGNATURE.length() + (long) Integer.BYTES; ; ) {
      int length = in.readInt();
      if (length < 0 || in.readInt() != ~length) throw damaged(offset, "a length is wrong");
      // Grows with what is there, whatever the length claims.
      byte[] item = in.readNBytes(length);
      if (item.length < length) throw new EOFException();
      checksum.update(item);
      if (in.readInt() != (int) checksum.getValue())
        throw damaged(offset, "a checksum does not match");
      if (length == 0) {
        if (in.read() >= 0) throw damaged(offset + FRAMING_BYTES, "it goes on after its end");
        return;
      }
      sink.accept(decode(item, offset));
      offset += FRAMING_BYTES + (long) length;
    }
  }

  private Change decode(byte[] item, long offset) {
    try {
      return ChangeCodec.decodeAddition(item, formats);
    } catch (MalformedMessageException | IllegalArgumentException unreadable) {
      throw damaged(offset, "an item cannot be read");
    }
  }

  private void requireKnown(int version) {
    if (version < 1) throw damaged(SIGNATURE.length(), "its version is wrong");
    if (version > VERSION) {
      throw new CopyException(
          "%s is an archive of version %d, and this release reads up to %d. Import it with the release that wrote it."
              .formatted(name, version, VERSION));
    }
  }

  private static boolean hasSignature(InputStream in) throws IOException {
    return Arrays.equals(in.readNBytes(SIGNATURE.length()), SIGNATURE.getBytes(UTF_8));
  }

  private CopyException damaged(long offset, String what) {
    return refusal("is damaged at byte " + offset + ": " + what);
  }

  private CopyException refusal(String what) {
    return new CopyException(name + " " + what + ". Fetch another copy of it, or export again.");
  }
}
