package io.letomq.core.node;

import io.letomq.core.store.StoreException;
import io.letomq.core.store.StoreListener;
import io.letomq.core.store.StoredRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes on what a store says, and tells each new listener how things stand. */
class StoreRelay implements StoreListener {
  private StoreListener listener;
  private List<String> standbys = List.of();
  private boolean reachable = true;
  private boolean readable = true;
  private boolean full;
  private @Nullable StoreException loss;

  StoreRelay(StoreListener listener) {
    this.listener = listener;
  }

  synchronized void forwardTo(StoreListener next) {
    listener = next;
    listener.reachable(reachable);
    listener.readable(readable);
    listener.full(full);
    listener.standbysChanged(standbys);
    listener.outboxChanged();
    listener.claimsChanged();
    if (loss != null) listener.lost(loss);
  }

  /** Whether both commits and reads go through. */
  synchronized boolean isReachable() {
    return reachable && readable;
  }

  /** Whether the store has said why its commits wait. */
  synchronized boolean explainsDelay() {
    return !reachable || full;
  }

  @Override
  public synchronized void standingBy(String liveNode) {
    listener.standingBy(liveNode);
  }

  @Override
  public synchronized void liveAddress(String hostAndPort, String consoleUrl) {
    listener.liveAddress(hostAndPort, consoleUrl);
  }

  @Override
  public synchronized void usersRead(List<StoredRecord> users) {
    listener.usersRead(users);
  }

  @Override
  public synchronized void opening(boolean reached) {
    listener.opening(reached);
  }

  @Override
  public synchronized void reachable(boolean now) {
    reachable = now;
    listener.reachable(now);
  }

  @Override
  public synchronized void readable(boolean now) {
    readable = now;
    listener.readable(now);
  }

  @Override
  public synchronized void full(boolean now) {
    full = now;
    listener.full(now);
  }

  @Override
  public synchronized void standbysChanged(List<String> addresses) {
    standbys = List.copyOf(addresses);
    listener.standbysChanged(standbys);
  }

  @Override
  public synchronized void outboxChanged() {
    listener.outboxChanged();
  }

  @Override
  public synchronized void claimsChanged() {
    listener.claimsChanged();
  }

  @Override
  public synchronized void handOverRequested() {
    listener.handOverRequested();
  }

  @Override
  public synchronized void lost(StoreException cause) {
    loss = cause;
    listener.lost(cause);
  }
}
