package tarn.api.query;

import java.util.List;

/**
 * A limit on the rows of each group.
 *
 * @param keys the positions of the columns that form the groups
 * @param limit at least 1
 * @param withTies whether the peers of a group's last row are kept too
 */
public record GroupLimit(List<Integer> keys, List<Sort> order, long limit, boolean withTies) {
    public GroupLimit {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit per group is " + limit);
        }
    }
}
