package io.letomq.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.stomp.internal.StompProtocol;
import java.util.List;
import java.util.stream.Stream;

final class StompTarget extends ConnectionTarget {
  /** Frames end with @, and | stands for the end of a line. */
  private static final List<String> TALKS =
      List.of(
          """
          SUBSCRIBE|id:1|destination:/queue/q|ack:client-individual|selector:n > 1|receipt:a||@
          SEND|destination:/queue/q|persistent:true|priority:7|n:2|reply-to:/topic/r|receipt:b||one@
          SEND|destination:/queue/q|content-length:3|content-type:text/plain;charset=utf-16|n:3||abc@
          ACK|id:1|message-id:1|subscription:1||@NACK|id:2|message-id:2|subscription:1||@
          UNSUBSCRIBE|id:1||@DISCONNECT|receipt:c||@
          """,
          """
          SUBSCRIBE|id:s|destination:/topic/a.#|ack:client|durable-subscription-name:d|no-local:false|consumer-window-size:10||@
          BEGIN|transaction:t||@SEND|destination:/topic/a.b|transaction:t|expires:99999999999999|k\\c:v\\n||x@
          COMMIT|transaction:t||@BEGIN|transaction:u||@ACK|id:1|transaction:u||@ABORT|transaction:u||@
          UNSUBSCRIBE|id:s|durable-subscription-name:d||@
          """,
          """
          SUBSCRIBE|id:1|destination:a::q|subscription-type:ANYCAST|browser:true||@
          SUBSCRIBE|id:2|destination:/temp-queue/t||@
          SEND|destination:a::q|destination-type:ANYCAST|AMQ_SCHEDULED_DELAY:5|JMSXGroupID:g|_AMQ_DUPL_ID:i|correlation-id:c||@
          SEND|destination:activemq.management|reply-to:/temp-queue/t|_AMQ_ResourceName:broker|_AMQ_OperationName:createQueue||["x","y"]@
          SEND|destination:activemq.management|reply-to:/temp-queue/t|_AMQ_ResourceName:queue.q|_AMQ_Attribute:messageCount||@
          """);

  StompTarget() {
    super(broker -> new StompProtocol().start(broker.engine()));
  }

  @Override
  public List<byte[]> seeds() {
    return Stream.of("1.0", "1.1", "1.2")
        .map(
            "CONNECT|accept-version:%s|login:a|passcode:b|client-id:c|heart-beat:0,0||@"::formatted)
        .flatMap(login -> TALKS.stream().map(login::concat))
        .map(talk -> talk.replace('|', '\n').replace('@', '\0').getBytes(UTF_8))
        .toList();
  }
}
