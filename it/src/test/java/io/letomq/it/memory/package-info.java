/** Loads whose memory would grow with clients, queues or their product, on a small heap. */
package io.letomq.it.memory;
