package io.letomq.core.internal.cluster.state;

import io.letomq.core.cluster.ClusterSettings.LoadBalancing;
import java.util.UUID;

/**
 * What this member knows of its cluster: its own place in it, the other members and all queues.
 *
 * @param maxHops 0 for a broker that has left its cluster
 */
public record ClusterState(
    UUID self, LoadBalancing mode, int maxHops, PeerTable peerTable, QueueDirectory directory) {}
