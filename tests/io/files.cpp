#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/scene.hpp"

#include <keel/io/pending_file.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <string>
#include <string_view>

#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#endif
#if !defined(_WIN32)
#include <sys/stat.h>
#include <unistd.h>
#endif
#if defined(__linux__)
#include <sys/xattr.h>
#endif

namespace {

namespace fs = std::filesystem;
using keel::errc;
using keel::detail::pending_file;
using support::refused;
using support::succeeded;

/// An empty folder that lasts for one test.
class scratch_folder : public support::no_leaks {
public:
    scratch_folder() {
        fs::remove_all(folder);
        fs::create_directory(folder);
    }

    ~scratch_folder() { fs::remove_all(folder); }

protected:
    static keel::result<void> save(const std::string& text, const fs::path& path) {
        return keel::save({}, text, path);
    }

    static keel::result<std::string> load(const fs::path& path) {
        return keel::load<std::string>({}, path);
    }

    static std::string contents(const fs::path& path) {
        std::ifstream stream{path, std::ios::binary};
        return {std::istreambuf_iterator<char>{stream}, {}};
    }

    /// A file for the path, with `text` written but not committed.
    static pending_file pending(std::string_view text, const fs::path& path) {
        pending_file begun = support::value_of(pending_file::begin(path));
        REQUIRE(succeeded(begun.write(std::as_bytes(std::span{text}))));
        return begun;
    }

    [[nodiscard]] std::ptrdiff_t entries() const {
        return std::distance(fs::directory_iterator{folder}, fs::directory_iterator{});
    }

    const fs::path folder =
        fs::temp_directory_path() / ("keel-test-" + std::to_string(std::random_device{}()));
    const fs::path file = folder / "level.keel";
};

TEST_CASE_METHOD(scratch_folder, "a graph goes to a file and comes back") {
    using level = keel::ref<scene::Node>;
    const level root = keel::make<scene::Node>();
    root->add<scene::Door>("door");
    REQUIRE(succeeded(keel::save(scene::types(), root, file)));
    CHECK(support::value_of(keel::load<level>(scene::types(), file))->children.at(0)->name ==
          "door");
    CHECK(contents(file) == support::text_of(support::bytes_of(root, scene::types())));
}

TEST_CASE_METHOD(scratch_folder, "a save replaces the file, and leaves nothing beside it") {
    CHECK(succeeded(save(std::string(100'000, 'x'), file)));
    CHECK(succeeded(save("short", file)));
    CHECK(*load(file) == "short");
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a bare file name is in the working folder") {
    const fs::path before = fs::current_path();
    fs::current_path(folder);
    CHECK(succeeded(save("here", "level.keel")));
    fs::current_path(before);
    CHECK(*load(file) == "here");
}

TEST_CASE_METHOD(scratch_folder, "a path may have spaces and Japanese, which errors keep") {
    const fs::path inner = folder / u8"レベル データ";
    fs::create_directory(inner);
    CHECK(succeeded(save("text", inner / u8"扉 1.keel")));
    CHECK(*load(inner / u8"扉 1.keel") == "text");
    CHECK(refused(load(inner / u8"扉 2.keel"), errc::file_not_found, "扉 2.keel: cannot open"));
}

TEST_CASE_METHOD(scratch_folder, "an error names the file and the cause") {
    CHECK(refused(load(file), errc::file_not_found, "level.keel: cannot open the file: "));
    CHECK(refused(save("", file / "a.keel"), errc::file_not_found, "a.keel: cannot write"));
    CHECK(refused(save("", file / "a.keel"), errc::file_not_found, "its folder does not exist"));
    CHECK(refused(keel::file_sink::create(file / "a.keel"), errc::file_not_found,
                  "a.keel: cannot write the file: its folder does not exist"));
    CHECK(refused(load(folder), errc::io_failed, "cannot open the file"));
    CHECK(refused(save("", folder), errc::io_failed, "this is a folder"));

    std::ofstream{file}.flush();
    CHECK(refused(load(file), errc::foreign_file, "level.keel: this is not a keel file"));
    std::ofstream{file} << std::string(100, '#');
    CHECK(refused(load(file), errc::foreign_file, "level.keel: this is not a keel file"));

    REQUIRE(succeeded(save("text", file)));
    fs::resize_file(file, 40);
    CHECK(refused(load(file), errc::damaged, "level.keel: offset 40: the file is damaged"));
    CHECK(load(file).error().file() == file.string());
}

TEST_CASE_METHOD(scratch_folder, "a graph that cannot be saved leaves the old file") {
    REQUIRE(succeeded(save("old", file)));
    CHECK(refused(keel::save({}, keel::make<scene::Node>(), file), errc::unregistered_class,
                  "level.keel: the class scene::Node"));
    CHECK(*load(file) == "old");
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a read-only file is not replaced") {
    REQUIRE(succeeded(save("old", file)));
    fs::permissions(file, fs::perms::owner_read);
    CHECK(refused(save("new", file), errc::io_failed, "read-only"));
    fs::permissions(file, fs::perms::owner_all); // or Windows would not remove it
}

TEST_CASE_METHOD(scratch_folder, "a pending file appears only when it is committed") {
    std::ofstream{file} << "old";
    pending_file next = pending("one\n", file);
    CHECK(succeeded(next.write(std::as_bytes(std::span{std::string_view{"two"}}))));
    CHECK(contents(file) == "old");
    CHECK(succeeded(next.commit()));
    CHECK(refused(next.commit(), errc::io_failed, "cannot write the file"));
    CHECK(contents(file) == "one\ntwo");
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a pending file that is dropped or assigned over leaves nothing") {
    {
        pending_file next = pending("first", file);
        next = pending("second", file);
        CHECK(entries() == 1);
    }
    CHECK(entries() == 0);
}

TEST_CASE_METHOD(scratch_folder, "of two saves to one path at once, the last to finish wins") {
    pending_file slow = pending("the slow one", file);
    pending_file quick = pending("quick", file);
    CHECK(succeeded(quick.commit()));
    CHECK(contents(file) == "quick");
    CHECK(succeeded(slow.commit()));
    CHECK(contents(file) == "the slow one");
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a save removes abandoned temporaries, and no other file") {
    pending_file running = pending("running", folder / "other.keel");
    for (const char* const name : {".keel-unfinished-1.tmp", ".keel-unfinished-7.tmp",
                                   ".keel-unfinished-12.tmp", ".keel-notes.tmp", "level.tmp"}) {
        std::ofstream{folder / name} << "left";
    }
    fs::create_directory(folder / ".keel-unfinished-2.tmp");
    CHECK(succeeded(save("text", file)));
    CHECK(succeeded(running.commit()));
    CHECK(contents(folder / "other.keel") == "running");
    CHECK((fs::exists(folder / ".keel-notes.tmp") && fs::exists(folder / "level.tmp")));
    CHECK(entries() == 5);
}

TEST_CASE_METHOD(scratch_folder, "a file opened to write is created or emptied, and is binary") {
    for (const char* text : {"a longer line\n", "line\n"}) {
        keel::file_sink sink = support::value_of(keel::file_sink::create(file));
        CHECK(succeeded(sink.write(std::as_bytes(std::span{text, std::strlen(text)}))));
        CHECK(contents(file) == text);
    }
}

#if __has_include(<sys/resource.h>)
/// While it lives, this process's writes fail past a size, as they do on a full disk.
class full_disk {
public:
    explicit full_disk(std::size_t size) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{size, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }

    ~full_disk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
    rlimit before_{};
};

TEST_CASE_METHOD(scratch_folder, "wherever the disk fills, the save fails and the old file stays") {
    REQUIRE(succeeded(save("old", file)));
    const std::string text(5000, 'x'); // more than a block
    const std::size_t size = support::bytes_of(text).size();
    for (std::size_t room = 0; room < size; ++room) {
        const keel::result<void> saved = (full_disk{room}, save(text, file));
        CAPTURE(room);
        REQUIRE(refused(saved, errc::io_failed, "level.keel: cannot write the file"));
        REQUIRE(*load(file) == "old");
    }
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a pending file cannot be committed after a write has failed") {
    pending_file next = pending("start", file);
    const std::array<std::byte, 100> more{};
    const keel::result<void> written = (full_disk{50}, next.write(more));
    REQUIRE(!written);
    CHECK(refused(next.write(more), errc::io_failed, written.error().reason()));
    CHECK(refused(next.commit(), errc::io_failed, written.error().reason()));
    CHECK(entries() == 0);
}
#endif

#if !defined(_WIN32)
TEST_CASE_METHOD(scratch_folder, "a name may be as long as the file system allows") {
    const auto longest = static_cast<std::size_t>(pathconf(folder.c_str(), _PC_NAME_MAX));
    CHECK(succeeded(save("text", folder / std::string(longest, 'n'))));
    CHECK(refused(save("text", folder / std::string(longest + 1, 'n')), errc::io_failed, "long"));
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a pipe is neither replaced nor waited on") {
    REQUIRE(mkfifo(file.c_str(), 0600) == 0);
    CHECK(refused(save("text", file), errc::io_failed, "a device"));
    CHECK(refused(load(file), errc::io_failed, "cannot open the file"));
}

TEST_CASE_METHOD(scratch_folder, "a save goes through a symbolic link, and keeps the link") {
    const fs::path link = folder / "latest.keel";
    fs::create_symlink("level.keel", link);
    CHECK(succeeded(save("first", link)));
    CHECK(succeeded(save("second", link)));
    CHECK(fs::is_symlink(link));
    CHECK(*load(file) == "second");
    CHECK(entries() == 2);
}

TEST_CASE_METHOD(scratch_folder, "a save whose temporary was removed leaves another's alone") {
    pending_file first = pending("first", file);
    fs::remove(folder / ".keel-unfinished-0.tmp");
    pending_file second = pending("second", folder / "other.keel");
    CHECK(refused(first.commit(), errc::file_not_found, "cannot write the file"));
    CHECK(succeeded(second.commit()));
    CHECK((contents(folder / "other.keel") == "second" && entries() == 1));
}

TEST_CASE_METHOD(scratch_folder, "a link to itself is an error") {
    fs::create_symlink("level.keel", file);
    CHECK(refused(save("text", file), errc::io_failed, "cannot write the file"));
    CHECK(entries() == 1);
}

TEST_CASE_METHOD(scratch_folder, "a replaced file keeps its permissions") {
    const fs::perms wanted = fs::perms::owner_all | fs::perms::group_write;
    REQUIRE(succeeded(save("old", file)));
    fs::permissions(file, wanted);
    REQUIRE(succeeded(save("new", file)));
    CHECK(fs::status(file).permissions() == wanted);
}

TEST_CASE_METHOD(scratch_folder, "a new file has the permissions that the umask leaves") {
    const mode_t before = umask(027);
    CHECK(succeeded(save("text", file)));
    umask(before);
    CHECK(fs::status(file).permissions() == fs::perms{0640});
}

/// An old file of another user's. Only root can arrange that, so for others these tests do nothing.
class others_file : public scratch_folder {
protected:
    static constexpr unsigned owner = 1001;
    static constexpr unsigned group = 1002;
    static constexpr unsigned stranger = 1003;

    [[nodiscard]] bool arrange(mode_t mode) const {
        fs::permissions(folder, fs::perms::all);
        return save("old", file) && chmod(file.c_str(), mode) == 0 &&
               chown(file.c_str(), owner, group) == 0 && geteuid() == 0;
    }

    void save_as(uid_t user, gid_t users_group) const {
        const gid_t before = getegid();
        const bool saved = setegid(users_group) == 0 && seteuid(user) == 0 && save("new", file);
        REQUIRE((seteuid(0) == 0 && setegid(before) == 0 && saved));
    }

    [[nodiscard]] bool has(uid_t user, gid_t users_group, mode_t mode) const {
        struct stat status = {};
        return stat(file.c_str(), &status) == 0 && status.st_uid == user &&
               status.st_gid == users_group && (status.st_mode & 0777) == mode;
    }
};

TEST_CASE_METHOD(others_file, "a replaced file keeps its owner and group where that is allowed") {
    if (arrange(0660)) {
        save_as(0, 0);
        CHECK(has(owner, group, 0660));
        save_as(stranger, group);
        CHECK(has(stranger, group, 0660));
    }
}

TEST_CASE_METHOD(others_file, "the rights of a group that cannot be kept go to no other") {
    if (arrange(0664)) {
        save_as(stranger, stranger);
        CHECK(has(stranger, stranger, 0644));
    }
}

TEST_CASE_METHOD(others_file, "a folder that cannot be read, and so not flushed, takes a save") {
    if (arrange(0666)) {
        fs::permissions(folder, fs::perms{0333});
        save_as(stranger, stranger);
        CHECK(*load(file) == "new");
    }
}
#endif

#if defined(__linux__)
/// A version, then a tag, rights and an id for the owner, one user, the group, the mask and others.
using access_list = std::array<std::uint32_t, 11>;

constexpr access_list list_with_group_rights(std::uint32_t rights) {
    return {2, 0x6'0001, ~0U, 0x6'0002, 1004, (rights << 16) | 4, ~0U, 0x6'0010, ~0U, 0x20, ~0U};
}

access_list list_of(const fs::path& path) {
    access_list list{};
    getxattr(path.c_str(), "system.posix_acl_access", list.data(), sizeof(list));
    return list;
}

/// False on a file system without such lists.
bool set_list(const fs::path& path, const char* name, const access_list& list) {
    return setxattr(path.c_str(), name, list.data(), sizeof(list), 0) == 0;
}

TEST_CASE_METHOD(scratch_folder, "a replaced file keeps its access control list, or its lack") {
    REQUIRE(succeeded(save("old", file)));
    if (set_list(folder, "system.posix_acl_default", list_with_group_rights(6))) {
        CHECK(succeeded(save("new", file)));
        CHECK(list_of(file) == access_list{});

        REQUIRE(set_list(file, "system.posix_acl_access", list_with_group_rights(4)));
        CHECK(succeeded(save("newer", file)));
        CHECK(list_of(file) == list_with_group_rights(4));
    }
}

TEST_CASE_METHOD(others_file, "a list keeps its users when the group cannot be kept") {
    if (arrange(0600) && set_list(file, "system.posix_acl_access", list_with_group_rights(4))) {
        save_as(stranger, stranger);
        CHECK(list_of(file) == list_with_group_rights(0));
    }
}
#endif

} // namespace
