<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>tarn</groupId>
    <artifactId>tarn.bundles</artifactId>
    <version>0.3.0-SNAPSHOT</version>
  </parent>

  <artifactId>tarn.store.rows</artifactId>
  <description>Ordinary tables in PostgreSQL or SQLite.</description>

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
      <groupId>tarn</groupId>
      <artifactId>tarn.jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <!-- Embedded: see bnd.bnd. -->
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>tarn</groupId>
      <artifactId>tarn.kit</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tarn</groupId>
      <artifactId>tarn.columns</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tarn</groupId>
      <artifactId>tarn.query.functions</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>test-support</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
