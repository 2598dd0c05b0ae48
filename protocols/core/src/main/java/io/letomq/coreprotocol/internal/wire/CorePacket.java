package io.letomq.coreprotocol.internal.wire;

/** The packet types, and the layout of the frame around each. */
public final class CorePacket {
  /** The length, the type and the channel. */
  public static final int HEADER_BYTES = 13;

  public static final long PING_CHANNEL = 0;
  public static final long LOGIN_CHANNEL = 1;

  /** The channels below it that are not named here are for talk between brokers. */
  public static final long FIRST_SESSION_CHANNEL = 10;

  /** The correlation id of a reply to a request that has none. */
  public static final long UNCORRELATED = -1;

  public static final byte PING = 10;
  public static final byte DISCONNECT = 11;
  public static final byte DISCONNECT_V2 = 124;
  public static final byte DISCONNECT_V3 = -19;
  public static final byte CONNECT = -4;
  public static final byte CONNECT_REPLY = -5;
  public static final byte SUBSCRIBE = 113;
  public static final byte TOPOLOGY = 114;
  public static final byte TOPOLOGY_V2 = 122;
  public static final byte TOPOLOGY_V3 = -17;

  public static final byte EXCEPTION = 20;
  public static final byte OK = 21;
  public static final byte CONFIRMED = 22;

  public static final byte CREATE_SESSION = 30;
  public static final byte CREATE_SESSION_V2 = -18;
  public static final byte SESSION_CREATED = 31;
  public static final byte REATTACH = 32;
  public static final byte REATTACH_REPLY = 33;
  public static final byte START = 67;
  public static final byte STOP = 68;
  public static final byte CLOSE = 69;
  public static final byte METADATA = 104;
  public static final byte METADATA_V2 = 105;
  public static final byte UNIQUE_METADATA = 106;

  public static final byte CREATE_ADDRESS = -11;
  public static final byte CREATE_QUEUE = 34;
  public static final byte CREATE_QUEUE_V2 = -12;
  public static final byte CREATE_SHARED_QUEUE = 36;
  public static final byte CREATE_SHARED_QUEUE_V2 = -13;
  public static final byte DELETE_QUEUE = 35;
  public static final byte QUEUE_QUERY = 45;
  public static final byte QUEUE_INFO = 46;
  public static final byte QUEUE_INFO_V2 = -7;
  public static final byte QUEUE_INFO_V3 = -14;
  public static final byte ADDRESS_QUERY = 49;
  public static final byte ADDRESS_INFO = 50;
  public static final byte ADDRESS_INFO_V2 = -8;
  public static final byte ADDRESS_INFO_V3 = -10;
  public static final byte ADDRESS_INFO_V4 = -15;
  public static final byte ADDRESS_INFO_V5 = -22;

  public static final byte PRODUCER_ADDED = -20;
  public static final byte PRODUCER_REMOVED = -21;
  public static final byte SEND = 71;
  public static final byte SEND_LARGE = 72;
  public static final byte SEND_CONTINUATION = 73;
  public static final byte CREDIT_REQUEST = 79;
  public static final byte CREDIT_GRANT = 80;
  public static final byte CREDIT_REFUSAL = 82;

  public static final byte CREATE_CONSUMER = 40;
  public static final byte ACKNOWLEDGE_UP_TO = 41;
  public static final byte EXPIRED = 42;
  public static final byte CONSUMER_CREDIT = 70;
  public static final byte CLOSE_CONSUMER = 74;
  public static final byte DELIVER = 75;
  public static final byte DELIVER_LARGE = 76;
  public static final byte DELIVER_CONTINUATION = 77;
  public static final byte FORCE_DELIVERY = 78;
  public static final byte ACKNOWLEDGE_ONE = 81;
  public static final byte CONSUMER_ENDED = 12;
  public static final byte SLOW_CONSUMER_KILLED = 13;

  public static final byte COMMIT = 43;
  public static final byte ROLLBACK = 44;
  public static final byte XA_BRANCH_LOST = 39;
  public static final byte XA_START = 51;
  public static final byte XA_END = 52;
  public static final byte XA_COMMIT = 53;
  public static final byte XA_PREPARE = 54;
  public static final byte XA_RESULT = 55;
  public static final byte XA_ROLLBACK = 56;
  public static final byte XA_JOIN = 57;
  public static final byte XA_SUSPEND = 58;
  public static final byte XA_RESUME = 59;
  public static final byte XA_FORGET = 60;
  public static final byte XA_RECOVER = 61;
  public static final byte XA_RECOVERED = 62;
  public static final byte XA_SET_TIMEOUT = 63;
  public static final byte XA_TIMEOUT_SET = 64;
  public static final byte XA_GET_TIMEOUT = 65;
  public static final byte XA_TIMEOUT = 66;

  private CorePacket() {}
}
