/** An instance's folder: making one, finding its files and finding its running broker. */
@NullMarked
package io.letomq.cli.internal.instance;

import org.jspecify.annotations.NullMarked;
