/** The PROXY protocol, by which a load balancer says who its client is. */
@NullMarked
package io.letomq.transport.proxy;

import org.jspecify.annotations.NullMarked;
