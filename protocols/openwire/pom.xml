<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.letomq</groupId>
    <artifactId>leto</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>leto-protocol-openwire</artifactId>
  <description>The OpenWire protocol.</description>

  <dependencies>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-broker-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-transport</artifactId>
    </dependency>
        <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.letomq</groupId>
      <artifactId>leto-protocol-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
