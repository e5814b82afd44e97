package tarn.api.node;

/** The work directories, each with its dictionary key and its place in the node's tree. */
public enum WorkDirectory {
    KEYS("anylog_dir", "anylog"),
    BLOCKCHAIN("blockchain_dir", "blockchain"),
    DATA("data_dir", "data"),
    ARCHIVE("archive_dir", "data/archive"),
    BACKUP("bkup_dir", "data/bkup"),
    BLOBS("blobs_dir", "data/blobs"),
    BLOB_WATCH("bwatch_dir", "data/bwatch"),
    DATABASES("dbms_dir", "data/dbms"),
    DISTRIBUTION("distr_dir", "data/distr"),
    ERROR("err_dir", "data/error"),
    PEM("pem_dir", "data/pem"),
    PREP("prep_dir", "data/prep"),
    TEMPORARY("tmp_dir", "data/tmp"),
    WATCH("watch_dir", "data/watch");

    private final String key;
    private final String relativePath;

    WorkDirectory(String key, String relativePath) {
        this.key = key;
        this.relativePath = relativePath;
    }

    public String key() {
        return key;
    }

    public String relativePath() {
        return relativePath;
    }
}
