package io.letomq.core.internal.connection;

import io.letomq.core.internal.intake.BlockReason;
import io.letomq.core.internal.intake.BlockedSenders;
import io.letomq.core.internal.intake.FlowControl;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.message.Destination;
import io.letomq.core.message.Header;
import io.letomq.core.message.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The room that a session has reserved on addresses that block when full, which is also how far it
 * can overfill them. Owned by the loop.
 */
final class ProducerCredit {
  private static final long MAX_BYTES_PER_ADDRESS = 4 << 20;
  private static final int MAX_ADDRESSES = 1024;

  private record CreditRequest(String address, long bytes, Runnable granted) {}

  private final FlowControl flow;
  private final BlockedSenders blockedSenders;
  private final Map<String, Long> bytesByAddress = new LinkedHashMap<>();

  /** Full addresses behind a divert's filter, which a request for credit cannot foresee. */
  private final Map<String, Address> metFull = new HashMap<>(0);

  private final List<CreditRequest> waiting = new ArrayList<>(0);
  private final Runnable retry = this::grantWaiting;

  ProducerCredit(FlowControl flow, BlockedSenders blockedSenders) {
    this.flow = flow;
    this.blockedSenders = blockedSenders;
  }

  void request(String address, long bytes, Runnable granted) {
    CreditRequest request = new CreditRequest(address, bytes, granted);
    if (!flow.mayBlock()) granted.run();
    else if (!grant(request)) {
      waiting.add(request);
      blockedSenders.await(retry);
    }
  }

  BlockReason blockReason(Message message) {
    BlockReason obstacle = flow.blockReason(message);
    return obstacle.isFullAddress() && bytesByAddress.containsKey(message.header().address())
        ? BlockReason.NONE
        : obstacle;
  }

  /** Returns whether any room was left for the message. */
  boolean spend(Message message) {
    String address = message.header().address();
    Long bytes = bytesByAddress.get(address);
    if (bytes == null) return false;
    Address full = flow.blockingAddress(message);
    if (full != null && metFull.size() < MAX_ADDRESSES) metFull.put(address, full);
    // A large body's credit was granted piece by piece, and may be more than an address can have.
    long left = bytes - Math.min(message.size(), Message.MAX_INLINE_BYTES);
    if (left > 0) bytesByAddress.put(address, left);
    else bytesByAddress.remove(address);
    return true;
  }

  void close() {
    waiting.clear();
  }

  private void grantWaiting() {
    waiting.removeIf(this::grant);
    if (!waiting.isEmpty()) blockedSenders.await(retry);
  }

  private boolean grant(CreditRequest request) {
    String address = request.address();
    Header probe = Header.of(Destination.of(address, null), false);
    Address met = metFull.get(address);
    if (flow.blockReason(probe) != BlockReason.NONE || (met != null && met.isBlocking()))
      return false;
    metFull.remove(address);
    long bytes = bytesByAddress.getOrDefault(address, 0L) + Math.max(0, request.bytes());
    bytesByAddress.put(address, Math.min(bytes, MAX_BYTES_PER_ADDRESS));
    if (bytesByAddress.size() > MAX_ADDRESSES)
      bytesByAddress.remove(bytesByAddress.keySet().iterator().next());
    request.granted().run();
    return true;
  }
}
