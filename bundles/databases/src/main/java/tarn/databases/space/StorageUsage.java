package tarn.databases.space;

import java.io.File;
import java.util.List;
import tarn.api.node.DiskSpace;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.databases.connection.DatabaseConnection;

/**
 * What the node takes of the disk that holds its databases.
 *
 * @param logBytes the part of the databases' bytes that is in their write-ahead logs
 * @param fileBytes the archive and error files
 * @param shortfall how much more must be free before rows are taken
 */
record StorageUsage(long databaseBytes, long logBytes, long fileBytes, long freeBytes, long diskBytes, long shortfall) {
    static StorageUsage measure(List<DatabaseConnection> connections, Home home, DiskSpace disk) {
        File directory = home.directory(WorkDirectory.DATABASES).toFile();
        return new StorageUsage(
                connections.stream().mapToLong(StorageUsage::bytesOf).sum(),
                connections.stream().mapToLong(DatabaseConnection::logBytes).sum(),
                disk.reclaimableBytes(WorkDirectory.DATABASES),
                directory.getUsableSpace(),
                directory.getTotalSpace(),
                disk.shortfall(WorkDirectory.DATABASES));
    }

    /** A database's file with its log; 0 if it is in memory or on a server. */
    static long bytesOf(DatabaseConnection connection) {
        return connection
                        .database()
                        .option("file")
                        .map(file -> new File(file).length())
                        .orElse(0L)
                + connection.logBytes();
    }
}
