#pragma once

#include <span>

#include <batten/image/detail/job.hpp>

namespace batten::detail::image {

void resize_on_cpu(int threads, Scheme scheme, ElementType type, std::span<const ResizeJob> jobs);

}  // namespace batten::detail::image
