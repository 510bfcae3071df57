Name:           weft
Version:        0.2.0
Release:        1%{?dist}
Summary:        Deadlock-free routing for InfiniBand fabrics
License:        Unspecified
Source0:        weft.tar.gz

BuildRequires:  gcc-c++ >= 12, cmake >= 3.22, ninja-build
BuildRequires:  fmt-devel, cli11-devel, json-devel, expat-devel, /usr/bin/esbuild, boost-devel, libarchive-devel, opensm-devel
# Never opensm itself, whose service would start a subnet manager.
Recommends:     libarchive

# The plugin's other symbols are OpenSM's own.
%undefine _strict_symbol_defs_build
%global debug_package %{nil}

%description
Weft computes routing for InfiniBand fabrics and proves it free of credit loops.
It runs as a command or as a plugin of OpenSM. Installing it changes no
configuration and starts no service.

%package devel
Summary:        Weft's library and headers
Requires:       %{name} = %{version}-%{release}, fmt-devel, expat-devel

%description devel
The static library and the headers for programs that are built on Weft.

%prep
%setup -q -n weft

%build
cmake --preset release -DWEFT_WARNINGS_AS_ERRORS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON \
  -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib}
cmake --build --preset release %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build/release --strip

%check
%{buildroot}%{_bindir}/weft route examples/damaged-dragonfly.net

%files
%{_bindir}/weft
%{_libdir}/libweft_opensm.so
%{_mandir}/man1/weft.1*
%{_datadir}/bash-completion/completions/weft
%doc %{_datadir}/doc/weft

%files devel
%{_includedir}/weft
%{_libdir}/libweft.a
%{_libdir}/cmake/Weft
