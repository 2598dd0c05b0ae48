/** Spans for OpenTelemetry. Its libraries load only if the environment names a collector. */
@NullMarked
package io.letomq.cli.internal.tracing;

import org.jspecify.annotations.NullMarked;
