package io.letomq.core.settings;

/**
 * The keys under {@code limits}: how much of anything a client may ask for. Each description names
 * what is counted, because a refusal quotes it.
 */
public final class LimitSettings {
  public static final int SELECTOR_LENGTH_CEILING = 1024 * 1024;

  // Parsing is recursive, and these fit any thread's stack.
  public static final int NESTING_DEPTH_CEILING = 256;
  public static final int SELECTOR_DEPTH_CEILING = 200;

  public static final Setting<Integer> CONNECTIONS_BEFORE_LOGIN =
      Setting.count(
          "max-connections-before-login",
          10_000,
          1,
          "Connections of one acceptor that have not logged in yet.");
  public static final Setting<Long> FRAME_SIZE_BEFORE_LOGIN =
      Setting.bytes(
          "max-frame-size-before-login",
          "32KiB",
          "1KiB",
          "256KiB",
          "Bytes in one AMQP, Core, OpenWire or STOMP frame before login.");
  public static final Setting<Long> MESSAGE_SIZE =
      Setting.bytes("max-message-size", "4GiB", "Bytes in one message.");
  public static final Setting<Long> HEADER_SIZE =
      Setting.bytes(
          "max-header-size",
          "256KiB",
          "1KiB",
          "512KiB",
          "Bytes in the headers and properties of one message.");
  public static final Setting<Integer> PROPERTIES =
      Setting.count("max-properties", 10_000, 16, "Properties of one message.");
  public static final Setting<Integer> NESTING_DEPTH =
      Setting.count(
          "max-nesting-depth",
          64,
          8,
          NESTING_DEPTH_CEILING,
          "Levels of nested AMQP lists, maps and described types.");
  public static final Setting<Long> NAME_SIZE =
      Setting.bytes(
          "max-name-size", "1000", "128", "1000", "Bytes in the name of a new address or queue.");
  public static final Setting<Integer> SELECTOR_LENGTH =
      Setting.count(
          "max-selector-length",
          262_144,
          1,
          SELECTOR_LENGTH_CEILING,
          "Characters in one selector.");
  public static final Setting<Integer> SELECTOR_DEPTH =
      Setting.count(
          "max-selector-depth",
          128,
          1,
          SELECTOR_DEPTH_CEILING,
          "Levels of nesting in one selector.");
  public static final Setting<Integer> ADDRESSES =
      Setting.count("max-addresses", 200_000, 1, "Addresses in the broker.");
  public static final Setting<Integer> QUEUES =
      Setting.count("max-queues", 200_000, 1, "Queues and subscriptions in the broker.");
  public static final Setting<Integer> SESSIONS =
      Setting.count("max-sessions", 10_000, 1, "Open sessions of one connection.");
  public static final Setting<Integer> LINKS =
      Setting.count(
          "max-links",
          50_000,
          1,
          "AMQP links, or OpenWire producers with a window, of one connection.");
  public static final Setting<Integer> CONSUMERS =
      Setting.count("max-consumers", 50_000, 1, "Open consumers of one connection.");
  public static final Setting<Integer> TRANSACTIONS =
      Setting.count("max-transactions", 20_000, 1, "Open local transactions of one connection.");
  public static final Setting<Integer> XA_BRANCHES =
      Setting.count("max-xa-branches", 100_000, 1, "XA branches that are open and not prepared.");
  public static final Setting<Integer> ACKNOWLEDGEMENTS =
      Setting.count("max-acknowledgements", 1_000_000, 1, "Acknowledgements in one transaction.");
  public static final Setting<Integer> REFUSALS =
      Setting.count(
          "max-refusals",
          100_000,
          1,
          "Waiting messages that one consumer has marked as not for itself.");
  public static final Setting<Integer> UPLOADS =
      Setting.count(
          "max-uploads", 64, 1, "Large messages that one connection is sending side by side.");
  public static final Setting<Long> UNFINISHED_SIZE =
      Setting.bytes(
          "max-unfinished-size",
          "32MiB",
          "Bytes held for one connection's AMQP or Core messages whose last frame has not arrived.");
  public static final Setting<Integer> REMEMBERED_LINKS =
      Setting.count(
          "max-remembered-links",
          10_000,
          1,
          "Bridges and cluster links of one user whose duplicates are recognised.");
  public static final Setting<Integer> REMEMBERED_TICKETS =
      Setting.count(
          "max-remembered-tickets",
          1_000_000,
          1,
          "Messages that one user's bridges and cluster links are remembered to have brought.");

  private LimitSettings() {}
}
