#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/scene.hpp"

#include <keel/codec/binary.hpp>
#include <keel/format/crc32c.hpp>
#include <keel/format/frame.hpp>
#include <keel/keel.hpp>

#include <array>
#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace scene;
using keel::errc;
using keel::make;
using keel::ref;
using support::load_as;
using support::no_leaks;
using support::refused;

keel::result<ref<Node>> load(std::string_view file) {
    return keel::from_bytes<ref<Node>>(types(), std::as_bytes(std::span{file}));
}

std::string small_file() {
    const ref<Node> root = make<Node>();
    root->add<Door>("door");
    return std::string{support::text_of(support::bytes_of(root, types()))};
}

TEST_CASE("a file of another kind is refused as foreign") {
    CHECK(refused(load(""), errc::foreign_file, "not a keel file: it is empty"));
    CHECK(refused(load("{}"), errc::foreign_file, "not a keel file"));
    CHECK(refused(load("\x89PNG\r\n\x1A\n" + std::string(64, '\0')), errc::foreign_file,
                  "it lacks keel's signature"));
}

TEST_CASE_METHOD(no_leaks, "a wrong root type is an error that names both types") {
    CHECK(refused(load_as<ref<Node>>(ref<Spatial>{make<Door>()}, types()), errc::wrong_type,
                  "the file holds a Door where the program wants a Node"));
    CHECK(refused(load_as<ref<Node>>(std::vector<ref<Node>>{}, types()), errc::wrong_type,
                  "the file holds list<ref> where the program wants ref"));
}

class Ghost : public keel::object<Ghost, Spatial> {};

class Statue : public keel::object<Statue, Spatial> {
public:
    explicit Statue(int) {}
};

TEST_CASE_METHOD(no_leaks, "an unregistered class is named, and never saved as its base") {
    const ref<Node> root = make<Node>();
    root->add<Ghost>();
    CHECK(refused(keel::to_bytes(types(), root), errc::unregistered_class,
                  "Ghost is not in the catalog; add it to the registry"));

    keel::catalog with_ghosts{keel::registry<Ghost>{}};
    REQUIRE(with_ghosts.join(types()));
    const keel::byte_buffer bytes = support::bytes_of(root, with_ghosts);
    CHECK(support::succeeded(keel::from_bytes<ref<Node>>(with_ghosts, bytes)));
    CHECK(refused(load(support::text_of(bytes)), errc::unregistered_class,
                  "the class Ghost is not in the catalog"));
}

TEST_CASE_METHOD(no_leaks, "a class that no load could create is refused when it is saved") {
    CHECK(refused(
        keel::to_bytes(keel::catalog{keel::registry<Statue>{}}, ref<Spatial>{make<Statue>(1)}),
        errc::cannot_create, "cannot create a Statue"));
}

TEST_CASE_METHOD(no_leaks, "a file that is cut anywhere, or has more after it, is refused") {
    const std::string file = small_file();
    REQUIRE(load(file));
    for (std::size_t size = 1; size < file.size(); ++size) {
        // Its own allocation, so that ASan sees a read past the cut.
        const std::vector<char> cut(file.data(), file.data() + size);
        REQUIRE(refused(load({cut.data(), size}), errc::damaged, "cut short"));
    }
    CHECK(refused(load(file + "ab"), errc::damaged, "2 bytes follow its end"));
}

TEST_CASE_METHOD(no_leaks, "a file with any byte changed is refused") {
    std::string file = small_file();
    for (std::size_t offset = 0; offset < file.size(); ++offset) {
        const char original = file[offset];
        const errc expected = offset < 5 ? errc::foreign_file : errc::damaged;
        for (const int bits : {0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0xFF}) {
            file[offset] = static_cast<char>(original ^ bits);
            CAPTURE(offset, bits);
            REQUIRE(refused(load(file), expected, "file"));
        }
        file[offset] = original;
    }
}

TEST_CASE("a file whose line ends were converted says so") {
    CHECK(refused(load(small_file().erase(5, 1)), errc::damaged, "line ends were changed"));
}

/// A file with right checksums around this body and these tables.
keel::byte_buffer sealed(std::string_view body, std::string_view tables) {
    keel::byte_buffer file;
    static_cast<void>(file.extend(keel::detail::header_size));
    file.append(body.data(), body.size());
    file.append(tables.data(), tables.size());
    keel::detail::seal_frame(file, file.size() - tables.size());
    return file;
}

TEST_CASE("a tiny file that claims 2^40 items is refused with its offset") {
    const std::string_view count = "\x80\x80\x80\x80\x80\x20";
    const char* const complaint = "offset 38: the file is damaged: it claims 1099511627776 items";
    CHECK(refused(keel::from_bytes<std::vector<int>>({}, sealed(count, "\2\2\x20\4")),
                  errc::damaged, complaint));
    CHECK(refused(keel::from_bytes<std::vector<std::string>>({}, sealed(count, "\2\2\x20\x0C")),
                  errc::damaged, complaint));
}

TEST_CASE("an optional section that is not known is skipped") {
    CHECK(support::value_of(keel::from_bytes<bool>({}, sealed("\1", "\2\1\1\x80\2hi"))));
}

TEST_CASE("an overstated count reserves no more memory than the file could fill") {
    using Huge = std::array<std::string, 1 << 20>;
    const keel::byte_buffer file = support::bytes_of(std::vector<Huge>{});
    const std::string tables{
        support::text_of(support::value_of(keel::detail::open_frame(file)).tables)};
    const std::string body = "\x80\x80\x40" + std::string(1 << 20, '\0'); // 2^20 of 32 MiB each
    const keel::load_options unlimited{.limits = {.memory = ~std::uint64_t{0}}};
    CHECK(refused(keel::from_bytes<std::vector<Huge>>({}, sealed(body, tables), unlimited),
                  errc::damaged, "ends in the middle"));
}

TEST_CASE("a later version, section or type asks for a newer program") {
    std::string file = small_file();
    const std::span<std::byte> header = std::as_writable_bytes(std::span{file});
    header[8] = std::byte{2};
    keel::detail::store_number(&header[28], keel::detail::crc32c(header.first(28)));
    CHECK(refused(load(file), errc::newer_format, "format version 2 and this keel reads 1"));
    CHECK(refused(load(support::text_of(sealed("", "\x0B\1\1"))), errc::newer_format,
                  "a section (11) that this keel does not know"));
    CHECK(refused(load(support::text_of(sealed("", "\2\1\x1F"))), errc::newer_format,
                  "a type (31) that this keel does not know"));
}

} // namespace
