/** MariaDB and MySQL, which share a protocol, a driver and InnoDB. */
@NullMarked
package io.letomq.jdbc.internal.mariadb;

import org.jspecify.annotations.NullMarked;
