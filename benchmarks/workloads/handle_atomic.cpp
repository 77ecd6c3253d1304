#include "workloads/handle.hpp"

#include <keel/object.hpp>

#include <memory>

namespace {

struct counted : keel::object<counted> {};

#if defined(KEEL_PEER_BOOST)
const bench::work boost_copies = bench::intrusive_ptr_copies<boost::thread_safe_counter>();
#else
constexpr bench::not_installed boost_copies;
#endif

const bench::registration atomic_row{{
    .name = "handle/atomic",
    .keel = bench::handle_copies([] { return keel::make<counted>(); }),
    .peers = {{"intrusive_ptr", boost_copies, bench::at_most(1.1)},
              {"shared_ptr", bench::handle_copies([] { return std::make_shared<int>(); })}},
}};

} // namespace
