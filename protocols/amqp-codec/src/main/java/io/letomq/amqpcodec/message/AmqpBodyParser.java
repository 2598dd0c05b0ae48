package io.letomq.amqpcodec.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.amqpcodec.types.Codes;
import io.letomq.amqpcodec.types.DecodeException;
import io.letomq.amqpcodec.types.Decoder;
import io.letomq.amqpcodec.types.Descriptor;
import io.letomq.core.message.BodyVisitor;
import io.letomq.core.message.BodyVisitor.Shape;
import io.letomq.core.message.NestedBodyParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a large body of several sections, or with a map or a list, as {@link BodyReader} reads a
 * small one.
 */
final class AmqpBodyParser extends NestedBodyParser {
  /** An array, or a lone value, whose elements have one format code. */
  private static final class Uniform extends Compound {
    final int code;

    Uniform(int code, long elements) {
      super(false, elements);
      this.code = code;
    }
  }

  private final Shape binaryKind;

  private @Nullable Descriptor firstSection;

  /** The kind is what data sections hold. */
  AmqpBodyParser(Shape binaryKind, long offset, long length, BodyVisitor visitor) {
    super(offset, length, visitor);
    this.binaryKind = binaryKind;
  }

  @Override
  protected void step(ByteBuffer buffer) {
    ByteBuf in = Unpooled.wrappedBuffer(buffer);
    try {
      endFinished();
      if (open.isEmpty()) readSection(in);
      else readElement(in, open.element());
    } catch (DecodeException malformed) {
      throw AmqpFormat.unreadable(malformed);
    } catch (IndexOutOfBoundsException pastTheEnd) {
      throw cutShort();
    }
    buffer.position(buffer.position() + in.readerIndex());
  }

  private void readSection(ByteBuf in) {
    Decoder decoder = decoderAt(in);
    Descriptor section = decoder.descriptor();
    in.readerIndex(decoder.position());
    boolean isFirst = firstSection == null;
    if (isFirst) firstSection = section;
    else if (section != firstSection || section == Descriptor.VALUE) {
      skipRest();
      return;
    }
    int code = readCode(in);
    if (section == Descriptor.DATA || (isFirst && Codes.isString(code))) {
      if (isFirst) beginFlat(Codes.isString(code) ? Shape.TEXT : binaryKind, UTF_8);
      content(code == Codes.NULL ? 0 : readSize(in, code));
      return;
    }
    if (isFirst) visitor.begin(Codes.isMap(code) ? Shape.MAP : Shape.LIST);
    else if (!Codes.isList(code)) throw new DecodeException("a sequence section holds no list");
    open.push(Codes.isCompound(code) ? readCompound(in, code) : new Uniform(code, 1));
  }

  private void readElement(ByteBuf in, Compound within) {
    int code = within instanceof Uniform array ? array.code : readCode(in);
    boolean isName = within.isMap && within.valuesLeft % 2 == 0;
    within.valuesLeft--;
    if (isName) {
      visitor.name(NeutralValues.name(readValue(in, code)));
    } else if (Codes.isCompound(code)) {
      if (open.size() >= Decoder.DEPTH_CEILING)
        throw new DecodeException("values are nested too deeply");
      visitor.begin(Codes.isMap(code) ? Shape.MAP : Shape.LIST);
      open.push(readCompound(in, code));
    } else if (isLong(in, code)) {
      longValue(Codes.isBinary(code) ? Shape.BYTES : Shape.TEXT, UTF_8, readSize(in, code));
    } else {
      visitor.value(NeutralValues.simple(readValue(in, code)));
    }
  }

  private static Compound readCompound(ByteBuf in, int code) {
    if (code == Codes.LIST_0) return new Compound(false, 0);
    readSize(in, code);
    long count = readSize(in, code);
    if (Codes.isMap(code) && count % 2 != 0)
      throw new DecodeException("a map has a key without a value");
    if (!Codes.isArray(code)) return new Compound(Codes.isMap(code), count);
    int elementCode = readCode(in);
    if (elementCode <= Codes.LIST_0 && count > 0) throw NeutralValues.inexpressible();
    return new Uniform(elementCode, count);
  }

  /** Other protocols have no described types, so they get the bare value. */
  private static int readCode(ByteBuf in) {
    int code = in.readUnsignedByte();
    for (; code == Codes.DESCRIBED; code = in.readUnsignedByte())
      in.readerIndex(decoderAt(in).skip().position());
    return code;
  }

  private static boolean isLong(ByteBuf in, int code) {
    return (code == Codes.BINARY_32 || code == Codes.STRING_32 || code == Codes.SYMBOL_32)
        && in.getUnsignedInt(in.readerIndex()) > MAX_SHORT_VALUE_BYTES;
  }

  private static long readSize(ByteBuf in, int code) {
    return Codes.sizeWidth(code) == 1 ? in.readUnsignedByte() : in.readUnsignedInt();
  }

  private static @Nullable Object readValue(ByteBuf in, int code) {
    Decoder decoder = decoderAt(in);
    Object value = decoder.valueAfter(code);
    in.readerIndex(decoder.position());
    return value;
  }

  private static Decoder decoderAt(ByteBuf in) {
    return new Decoder(in, in.readerIndex(), in.writerIndex(), Decoder.DEPTH_CEILING);
  }
}
