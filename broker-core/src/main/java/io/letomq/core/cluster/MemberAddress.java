package io.letomq.core.cluster;

import java.util.UUID;

/**
 * A claim that a member listens somewhere. It may be old or replayed, so it is only a reason to
 * call.
 *
 * @param address host:port
 */
public record MemberAddress(UUID member, String address) {}
