/* There are three phases: plan the changes, write the new files to a staging directory, and commit
 * by renaming. Only the last one modifies the data directory. */
#include "translate/common/data_directory.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/os/temporary.h"
#include "support/os/tree.h"
#include "translate/common/data_manifest.h"
#include "translate/runtime/data_suffix.h"

/* What is known about one path. An "owned" file matches the previous manifest. */
struct path_state {
    char *key;                        /* Relative to the data directory, which itself is "". */
    const struct data_file *new_file; /* To be installed at this path, or null. */
    bool is_new_directory;
    bool contains_owned, contains_foreign;
};

struct update_plan {
    struct manifest_entry *manifest;
    struct path_state *paths; /* A string map, in which new directories precede their contents. */
    char **obsolete_paths;    /* Each directory follows its contents. */
};

/* The result is valid until the next call. */
static struct path_state *get_path_state(struct update_plan *plan, const char *path, size_t length)
{
    char *key = format_string("%.*s", (int)length, path);
    if (shgeti(plan->paths, key) < 0)
        shputs(plan->paths, (struct path_state){.key = key});
    struct path_state *state = shgetp(plan->paths, key);
    free(key);
    return state;
}

static void plan_new_file(struct update_plan *plan, const struct data_file *file)
{
    for (size_t length = 0; file->path[length]; length++)
        if (length == 0 || file->path[length] == '/')
            get_path_state(plan, file->path, length)->is_new_directory = true;
    get_path_state(plan, file->path, strlen(file->path))->new_file = file;
}

static bool has_content(struct tree_entry entry, uintmax_t size, struct digest digest)
{
    if (!S_ISREG(entry.status->st_mode) || (uintmax_t)entry.status->st_size != size)
        return false;
    struct bytes content = read_file(entry.path, (size_t)size);
    bool is_equal = strcmp(compute_digest(content).text, digest.text) == 0;
    free(content.data);
    return is_equal;
}

static bool is_owned_file(struct update_plan *plan, struct tree_entry entry)
{
    const struct manifest_entry *record =
        plan->manifest ? shgetp_null(plan->manifest, entry.relative_path) : nullptr;
    return record && has_content(entry, record->size, record->digest);
}

[[noreturn]] static void fail_conflict(const char *path)
{
    fail("cannot replace %s: it was modified, or pexe-translate has no record of writing it; "
         "move or remove it",
         path);
}

static bool plan_existing_entry(struct tree_entry entry, void *context)
{
    struct update_plan *plan = context;
    const char *path = entry.relative_path, *slash = strrchr(path, '/');
    struct path_state *state = get_path_state(plan, path, strlen(path));
    bool is_directory = S_ISDIR(entry.status->st_mode);
    bool is_owned = is_directory ? state->contains_owned && !state->contains_foreign
                                 : is_owned_file(plan, entry);
    if (is_directory && (state->is_new_directory || state->contains_owned)
        && access(entry.path, W_OK | X_OK) != 0)
        fail_with_errno("cannot write to %s", entry.path);

    if (is_owned) {
        if (is_directory ? !state->is_new_directory : !state->new_file)
            arrput(plan->obsolete_paths, format_string("%s", entry.path));
    } else if (state->new_file) {
        struct bytes content = state->new_file->content;
        if (!has_content(entry, content.size, compute_digest(content)))
            fail_conflict(entry.path);
        state->new_file = nullptr; /* It is already correct, and remains the user's. */
    } else if (state->is_new_directory && !is_directory) {
        fail_conflict(entry.path);
    }
    state = get_path_state(plan, path, slash ? (size_t)(slash - path) : 0);
    *(is_owned ? &state->contains_owned : &state->contains_foreign) = true;
    return true;
}

/* Paths are verified and every directory is new, so no write can leave `staging_directory`. */
static void stage_files(const struct path_state *paths, const char *staging_directory)
{
    for (size_t i = 0; i < shlenu(paths); i++) {
        if (!paths[i].is_new_directory && !paths[i].new_file)
            continue;
        char *path = format_string("%s/%s", staging_directory, paths[i].key);
        remove_on_exit(path);
        if (paths[i].new_file)
            write_file(path, paths[i].new_file->content);
        else if (mkdir(path, 0777) != 0)
            fail_with_errno("cannot create the directory %s", path);
        free(path);
    }
}

static void stage_manifest(const struct path_state *paths, const struct output *manifest)
{
    struct data_file *files = nullptr;
    for (size_t i = 0; i < shlenu(paths); i++)
        if (paths[i].new_file)
            arrput(files, *paths[i].new_file);
    write_manifest(manifest->temporary_path, files);
    arrfree(files);
}

static void commit_files(const struct update_plan *plan, const char *staging_directory,
                         const char *directory)
{
    for (size_t i = 0; i < arrlenu(plan->obsolete_paths); i++)
        if (remove(plan->obsolete_paths[i]) != 0 && errno != ENOENT)
            fail_with_errno("cannot remove %s", plan->obsolete_paths[i]);
    for (size_t i = 0; i < shlenu(plan->paths); i++) {
        const struct path_state *state = &plan->paths[i];
        char *staged_path = format_string("%s/%s", staging_directory, state->key);
        char *path = format_string("%s/%s", directory, state->key);
        if ((state->is_new_directory && mkdir(path, 0777) != 0 && errno != EEXIST)
            || (state->new_file && rename(staged_path, path) != 0))
            fail_with_errno("cannot write %s", path);
        free(path);
        free(staged_path);
    }
    remove_tree(staging_directory);
}

static void free_plan(struct update_plan *plan)
{
    for (size_t i = 0; i < arrlenu(plan->obsolete_paths); i++)
        free(plan->obsolete_paths[i]);
    arrfree(plan->obsolete_paths);
    shfree(plan->paths);
    shfree(plan->manifest);
}

void commit_program(struct output *executable, const struct data_file *files)
{
    if (is_special_output(executable->path)) {
        if (files)
            report_warning("%s is not a regular file, so the data files are not written",
                           executable->path);
        commit_output(executable, OUTPUT_EXECUTABLE);
        return;
    }
    char *directory = format_string("%s" DATA_DIRECTORY_SUFFIX, executable->path);
    char *staging_directory = format_string("%s.data", executable->temporary_path);
    char *manifest_path = get_manifest_path(executable->path);
    struct update_plan plan = {.manifest = read_manifest(manifest_path)};
    sh_new_arena(plan.paths);
    for (size_t i = 0; i < arrlenu(files); i++)
        plan_new_file(&plan, &files[i]);
    struct stat status;
    if (files && !plan.manifest && lstat(manifest_path, &status) == 0)
        fail_conflict(manifest_path);
    if ((files || plan.manifest)
        && (lstat(directory, &status) == 0 ? !walk_tree(directory, plan_existing_entry, &plan)
                                           : errno != ENOENT))
        fail_with_errno("cannot read %s", directory);

    struct output manifest = {};
    if (files) {
        stage_files(plan.paths, staging_directory);
        manifest = begin_output(manifest_path);
        stage_manifest(plan.paths, &manifest);
    }

    /* An interrupt must not leave the data files of two versions mixed. */
    sigset_t all_signals, previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask);
    commit_files(&plan, staging_directory, directory);
    if (files)
        commit_output(&manifest, OUTPUT_DATA);
    else if (plan.manifest)
        unlink(manifest_path);
    commit_output(executable, OUTPUT_EXECUTABLE);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);

    free_plan(&plan);
    free(manifest_path);
    free(staging_directory);
    free(directory);
}
