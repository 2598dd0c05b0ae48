package io.letomq.transport.body;

import static java.util.Objects.requireNonNull;

import io.letomq.core.message.BodyVisitor;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a visited body. An encoding states each size before the content, so a first writer only
 * measures, and a second is given what that one found.
 */
final class BodyWriter implements BodyVisitor {
  /** The content between a begin and its end. */
  record Extent(long bytes, long values) {}

  private record Open(Shape shape, int index, long start) {}

  private final BodyEncoding encoding;

  /** In the order of their begins. Only the body and its long values have one. */
  private final List<Extent> extents;

  private final ArrayDeque<Open> open = new ArrayDeque<>();
  private final ByteBuf out = Unpooled.buffer();
  private @Nullable Shape shape;
  private int begun;
  private long values;
  private long takenBytes;
  private boolean nested;

  BodyWriter(BodyEncoding encoding, List<Extent> measured) {
    this.encoding = encoding;
    this.extents = new ArrayList<>(measured);
  }

  /** The shape of the body itself. */
  Shape shape() {
    return requireNonNull(shape);
  }

  List<Extent> extents() {
    return extents;
  }

  /** Whether it met a map or a list inside another, and so has written nonsense. */
  boolean isNested() {
    return nested;
  }

  long length() {
    return takenBytes + out.readableBytes();
  }

  /** What has been written since the last call. */
  ByteBuffer take() {
    byte[] written = ByteBufUtil.getBytes(out);
    takenBytes += written.length;
    out.clear();
    return ByteBuffer.wrap(written);
  }

  @Override
  public void begin(Shape inner) {
    Shape within = open.isEmpty() ? null : open.element().shape();
    if (within == null) shape = inner;
    else values++;
    nested |= within != null && inner.holdsValues();
    if (begun == extents.size()) extents.add(new Extent(0, 0));
    Extent extent = extents.get(begun);
    if (!nested) encoding.begin(out, inner, within, extent.bytes(), extent.values());
    open.push(new Open(inner, begun++, length()));
  }

  @Override
  public void name(String name) {
    ((BodyEncoding.Structured) encoding).name(out, name);
  }

  @Override
  public void value(@Nullable Object value) {
    values++;
    ((BodyEncoding.Structured) encoding).value(out, open.element().shape(), value);
  }

  @Override
  public void text(String piece) {
    out.writeCharSequence(piece, encoding.charset());
  }

  @Override
  public void bytes(ByteBuffer piece) {
    out.writeBytes(piece);
  }

  @Override
  public void end() {
    Open ended = open.pop();
    extents.set(ended.index(), new Extent(length() - ended.start(), values));
  }
}
