/** A broker inside an application, whose libraries never meet the application's. */
@NullMarked
package io.letomq.embedded;

import org.jspecify.annotations.NullMarked;
