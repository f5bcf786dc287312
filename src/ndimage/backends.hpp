// Running a job on the executor's back end.
#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/axis_pass.hpp>
#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/detail/line_filter.hpp>
#include <batten/ndimage/detail/sweep.hpp>

namespace batten::detail::ndimage {

void run(const Executor& executor, const AxisPass& pass);
void run(const Executor& executor, const Sweep& sweep);
void run(const Executor& executor, const Gather& job);
void run(const Executor& executor, const LineFilter& job);

namespace host {

void run(const Executor& executor, const AxisPass& pass);
void run(const Executor& executor, const Sweep& sweep);
void run(const Executor& executor, const Gather& job);
void run(const Executor& executor, const LineFilter& job);

}  // namespace host
}  // namespace batten::detail::ndimage
