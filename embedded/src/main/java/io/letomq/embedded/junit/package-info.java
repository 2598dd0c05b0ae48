/** A broker for tests that JUnit 5 runs. */
@NullMarked
package io.letomq.embedded.junit;

import org.jspecify.annotations.NullMarked;
