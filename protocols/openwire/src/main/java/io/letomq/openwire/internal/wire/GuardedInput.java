package io.letomq.openwire.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import org.apache.activemq.command.CommandTypes;

/**
 * A frame, as ActiveMQ's marshallers read it. Left to themselves they nest any command within any
 * other, allocate lists of any length, and construct the exception class that a frame names. This
 * tells by the order of their reads what a field is, and passes only what a client sends.
 */
final class GuardedInput extends ByteBufInputStream {
  private static final int MAX_NESTED = 24;
  private static final int MAX_LIST_LENGTH = 8;

  private final ByteBuf frame;
  private final byte command;

  /** How many flags have just been read as true. One such precedes each field that may be null. */
  private int flags;

  private int nested;
  private int ints;
  private boolean afterPriority;

  GuardedInput(ByteBuf frame, byte command) {
    super(frame);
    this.frame = frame;
    this.command = command;
  }

  @Override
  public boolean readBoolean() {
    boolean flag = frame.readBoolean();
    flags = flag ? flags + 1 : 0;
    return flag;
  }

  /** After a flag it is the type of a nested structure: a destination or an id. */
  @Override
  public byte readByte() {
    byte value = frame.readByte();
    // A consumer's priority may follow a flag too. It is the first byte after its three ints.
    boolean isPriority = command == CommandTypes.CONSUMER_INFO && ints == 3 && !afterPriority;
    afterPriority |= isPriority;
    boolean isType = flags > 0 && !isPriority;
    if ((isType && value < CommandTypes.ACTIVEMQ_QUEUE) || ++nested > MAX_NESTED)
      throw new ProtocolViolation("a command holds a structure that has no place in it");
    flags = 0;
    return value;
  }

  /** Only the length of a list is a short. */
  @Override
  public short readShort() {
    flags = 0;
    short length = frame.readShort();
    if (length > MAX_LIST_LENGTH)
      throw new ProtocolViolation("a command has passed through a network of brokers");
    return length;
  }

  @Override
  public int readInt() {
    flags = 0;
    ints++;
    return frame.readInt();
  }

  @Override
  public long readLong() {
    flags = 0;
    return frame.readLong();
  }

  @Override
  public String readUTF() {
    // In an acknowledgement only the class name of an exception follows two flags.
    boolean isClassName = command == CommandTypes.MESSAGE_ACK && flags > 1;
    flags = 0;
    String text = ModifiedUtf8.read(frame, frame.readUnsignedShort());
    return isClassName ? Throwable.class.getName() : text;
  }
}
