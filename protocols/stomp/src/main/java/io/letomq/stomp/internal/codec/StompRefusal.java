package io.letomq.stomp.internal.codec;

/** Why a frame is refused. The client gets the text in an ERROR, and is disconnected. */
public final class StompRefusal extends RuntimeException {
  private static final int MAX_QUOTED_CHARS = 60;

  public StompRefusal(String text) {
    super(text, null, false, false);
  }

  /** Something that the client sent, short enough to repeat. */
  public static String quote(String text) {
    return "'"
        + (text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text)
        + "'";
  }
}
