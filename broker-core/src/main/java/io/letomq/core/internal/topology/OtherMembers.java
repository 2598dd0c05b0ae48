package io.letomq.core.internal.topology;

import io.letomq.core.cluster.Cluster;
import io.letomq.core.internal.queue.Queue;
import io.letomq.core.management.RouteStep;
import io.letomq.core.message.Message;
import io.letomq.core.message.RoutingType;
import io.letomq.core.security.User;
import io.letomq.core.selector.MessageFields;
import io.letomq.core.settings.AddressSettings.FullPolicy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What routing asks of, and tells, the cluster. A broker that is in none has none of these. */
public interface OtherMembers {
  /** Whether another member has the queue that a send needs and this one lacks. */
  enum Presence {
    NONE,
    /** It has, and this member should make its own too. */
    TWIN,
    /** It has, and that is the only one. */
    ELSEWHERE
  }

  /** Whether this is the user that members log in as. */
  boolean isMember(User user);

  /**
   * Looks for a queue on the other members.
   *
   * @param queueName null for any anycast queue of the address
   */
  Presence presence(Address address, @Nullable String queueName);

  /**
   * Sends a message to the other members that should have it, in the current commit, and removes
   * from the list those queues that get it on another member. Returns whether it sent any.
   *
   * @param queueName the one queue that it is meant for, if any
   */
  boolean share(
      Address address,
      @Nullable String queueName,
      MessageFields fields,
      String senderId,
      List<Queue> here);

  /**
   * The queues that only other members have for an address, and which of them {@link #share} may
   * choose. Nothing changes.
   *
   * @param offered false if the message does not get as far, so that none is taken
   */
  List<RouteStep> preview(
      Address address, @Nullable String queueName, MessageFields fields, boolean offered);

  /** Their names, for people to read, or empty. */
  String membersWithTwinOf(Queue queue);

  /** What waits in links for this address, and so counts against its limits. */
  AddressLoad loadInLinks(String address);

  boolean hasFullAddresses();

  /**
   * Whether a member that would get this address's messages is past its own limit under this
   * policy, and would be with so much more, or less.
   */
  boolean isFullElsewhere(String address, FullPolicy policy, long moreMessages, long moreBytes);

  /** Whether {@link #loadInLinks} still lacks some of what the links held at the start. */
  boolean isCounting();

  /** The wildcards on which other members have a queue for what is sent to this address. */
  List<Address> wildcardsMatching(Address address, @Nullable RoutingType type);

  /** Takes what a member has sent to {@link Cluster#ADDRESS}. */
  void arrived(Message message);

  /** A queue was made, changed or deleted, or a consumer came or went. */
  void changed(Queue queue);

  void addressDeleted(String name);
}
