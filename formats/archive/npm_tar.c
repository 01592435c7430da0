#include "formats/archive/npm_tar.h"

#include <math.h>

/* node-tar ignores a larger pax record or long name. */
enum { LARGEST_RECORDS = 1024 * 1024 };

static enum entry_type type_of(uint8_t flag)
{
    switch (flag) {
    case '0':
    case '7':
        return ENTRY_FILE;
    case '1':
        return ENTRY_HARDLINK;
    case '2':
        return ENTRY_SYMLINK;
    case '3':
    case '4':
    case '6':
        return ENTRY_SPECIAL;
    case '5':
    case 'D':
        return ENTRY_DIRECTORY;
    default:
        return ENTRY_UNKNOWN;
    }
}

static void expect_body(struct npm_tar *tar)
{
    double size = fmin(tar->header.size, 0x1p62);
    tar->content_left = (uint64_t)size;
    tar->padded_left = (uint64_t)ceil(size / TAR_BLOCK_SIZE) * TAR_BLOCK_SIZE;
}

/* Whether records are read depends on the overridden size, although their length does not. */
static void start_records(struct npm_tar *tar)
{
    double size = tar->all.given & NPM_GIVEN_SIZE    ? tar->all.size
                  : tar->next.given & NPM_GIVEN_SIZE ? tar->next.size
                                                     : tar->header.size;
    if (size <= 0)
        return;
    expect_body(tar);
    tar->records.size = 0;
    tar->state = fmax(size, tar->header.size) > LARGEST_RECORDS ? NPM_IN_IGNORED : NPM_IN_RECORDS;
}

static void apply_records(struct npm_tar *tar)
{
    uint8_t flag = tar->header.type;
    struct bytes records = buffer_bytes(&tar->records);
    if (flag == 'g' || flag == 'x' || flag == 'X')
        npm_overrides_add_pax(flag == 'g' ? &tar->all : &tar->next, records);
    else
        npm_overrides_add_name(&tar->next, flag == 'K' ? NPM_GIVEN_LINK : NPM_GIVEN_PATH, records);
}

static void start_entry(struct npm_tar *tar)
{
    const struct npm_header *header = &tar->header;
    expect_body(tar);
    tar->entry = (struct entry){
        .type = type_of(header->type),
        .path = buffer_bytes(tar->next.given & NPM_GIVEN_PATH ? &tar->next.path : &header->path),
        .link = buffer_bytes(tar->all.given & NPM_GIVEN_LINK    ? &tar->all.link
                             : tar->next.given & NPM_GIVEN_LINK ? &tar->next.link
                                                                : &header->link),
        .size = tar->content_left,
        .offset = tar->offset,
        .mode = header->mode,
        .mode_known = true,
    };
    tar->next.given = 0;
    tar->state = NPM_IN_ENTRY;
}

static enum npm_event read_header(struct npm_tar *tar, const uint8_t *block)
{
    enum npm_block kind = npm_header_decode(&tar->header, block, &tar->next, &tar->all);
    tar->ended = tar->ended || (kind == NPM_BLOCK_NULL && tar->saw_null_block);
    if (kind != NPM_BLOCK_UNDECODABLE)
        tar->saw_null_block = kind == NPM_BLOCK_NULL;
    if (kind != NPM_BLOCK_HEADER)
        return kind == NPM_BLOCK_NULL ? NPM_NEEDS_MORE : NPM_INVALID;
    if (strchr("gxXLNK", tar->header.type)) {
        start_records(tar);
        return NPM_NEEDS_MORE;
    }
    start_entry(tar);
    return NPM_ENTRY;
}

static struct bytes take(struct npm_tar *tar, struct bytes *input, uint64_t most)
{
    struct bytes taken = bytes_first(*input, most);
    *input = bytes_from(*input, taken.size);
    tar->offset += taken.size;
    return taken;
}

static enum npm_event step_header(struct npm_tar *tar, struct bytes *input)
{
    struct bytes block = take(tar, input, TAR_BLOCK_SIZE - tar->partial.size);
    if (block.size == TAR_BLOCK_SIZE)
        return read_header(tar, block.data);
    buffer_add(&tar->partial, block);
    if (tar->partial.size < TAR_BLOCK_SIZE)
        return NPM_NEEDS_MORE;
    tar->partial.size = 0;
    return read_header(tar, tar->partial.data);
}

static enum npm_event step_body(struct npm_tar *tar, struct bytes *input)
{
    struct bytes padded = take(tar, input, tar->padded_left);
    tar->body = bytes_first(padded, tar->content_left);
    tar->padded_left -= padded.size;
    tar->content_left -= tar->body.size;
    if (tar->state == NPM_IN_RECORDS)
        buffer_add(&tar->records, tar->body);
    return tar->state == NPM_IN_ENTRY && tar->body.size ? NPM_BODY : NPM_NEEDS_MORE;
}

static enum npm_event end_body(struct npm_tar *tar)
{
    enum npm_event event = tar->state == NPM_IN_ENTRY ? NPM_ENTRY_END : NPM_NEEDS_MORE;
    if (tar->state == NPM_IN_RECORDS)
        apply_records(tar);
    tar->state = NPM_AT_HEADER;
    return event;
}

enum npm_event npm_tar_next(struct npm_tar *tar, struct bytes *input)
{
    enum npm_event event = NPM_NEEDS_MORE;
    while (event == NPM_NEEDS_MORE) {
        if (tar->state != NPM_AT_HEADER && !tar->padded_left)
            event = end_body(tar);
        else if (!input->size)
            break;
        else
            event = tar->state == NPM_AT_HEADER ? step_header(tar, input) : step_body(tar, input);
    }
    return event;
}

bool npm_tar_is_whole(const struct npm_tar *tar)
{
    return tar->ended || tar->saw_null_block || (tar->state == NPM_AT_HEADER && !tar->partial.size);
}

void npm_tar_free(struct npm_tar *tar)
{
    npm_header_free(&tar->header);
    npm_overrides_free(&tar->next);
    npm_overrides_free(&tar->all);
    buffer_free(&tar->partial);
    buffer_free(&tar->records);
}
