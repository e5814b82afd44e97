<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>tarn</groupId>
    <artifactId>tarn.bundles</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>

  <artifactId>tarn.query.functions</artifactId>
  <description>The built-in functions of SQL.</description>

  <dependencies>
    <dependency>
      <groupId>tarn</groupId>
      <artifactId>tarn.api</artifactId>
    </dependency>
    <dependency>
      <groupId>tarn</groupId>
      <artifactId>tarn.kit</artifactId>
    </dependency>
    <dependency>
      <groupId>tarn</groupId>
      <artifactId>tarn.columns</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
      <version>1.8</version>
    </dependency>
  </dependencies>
</project>
