node 'ok_epp_arguments' {
  show([
    epp('shapes/typed.epp', { name => 'a' }),
    epp('shapes/typed', { name => 'a', port => undef }),
    inline_epp('<%- |$a = 1, $b = $a| -%><%= $b %>', { a => 2 }),
    inline_epp('<%= $a %>', { a => [undef] }),
    inline_epp('<% |$a| %><%= $a =~ Undef %>', { a => undef }),
    inline_epp(''),
  ])
}
node 'error_epp_arguments_1' { show([epp('shapes/typed.epp', { name => 1 })]) }
node 'error_epp_arguments_2' { show([epp('shapes/typed.epp', { name => 'a', extra => 1 })]) }
node 'error_epp_arguments_3' { show([epp('shapes/typed.epp', { 'Bad Name' => 1 })]) }
node 'error_epp_arguments_4' { show([epp('shapes/broken.epp')]) }
node 'error_epp_arguments_5' { show([inline_epp('<% |$a| %>', {})]) }

node 'ok_epp_scopes' {
  $local = 'local'
  show([
    inline_epp('<%= $local %>'),
    inline_epp('<%= defined("\$local") %>', {}),
    inline_epp('<% $local = 1 %><%= $local %>'),
    [1].map |$x| { inline_epp('<%= $x %>') },
    epp('shapes/scope.epp'),
    if 'a' =~ /(a)/ { inline_epp('[<%= $1 %>]') },
  ])
}
node 'error_epp_scopes_1' {
  $local = 'local'
  show([inline_epp('<% |$local| %><%= $local %>')])
}

node 'ok_epp_output' {
  show([
    inline_epp('<% [1, 2].each |$x| { %><%= $x %>,<% } %>'),
    inline_epp('<% $v = [1].map |$x| { %>text<% } %><%= $v %>'),
    inline_epp('<%= inline_epp("in") %>out'),
    inline_epp("a\n  <%# gone -%>\n  <%- # code\n-%>\nb"),
    inline_epp('a<%= Sensitive("b") %>') =~ Sensitive,
    inline_epp('<%= [Sensitive("b")] %>'),
    inline_epp('<%= 1.0 %> <%= default %> <%= /a/ %> <%= { a => undef } %>'),
    inline_epp('a <% %> b <%= "%>" %>'),
    inline_epp('dropped<%# last %>'),
    inline_epp('<% notify { "from epp": } %>'),
  ])
}
node 'error_epp_output_1' { show([inline_epp('<% class a {} %>')]) }
node 'error_epp_output_2' { show([inline_epp('<% 1 %>a')]) }

node 'ok_erb_values' {
  $list = [1, undef, 'a']
  $nested = { b => undef, a => { 1 => 2.0 } }
  $nothing = undef
  $rich = [Sensitive('s'), /a/, default, File['x'], Integer[1]]
  show([
    inline_template('<%= @list.inspect %> <%= @nested %>'),
    inline_template('<%= @nothing.inspect %> <%= defined?(@nothing).inspect %> <%= defined?(@never).inspect %>'),
    inline_template('<%= @rich.map(&:to_s).join("|") %> <%= @rich[0].unwrap %>'),
    inline_template('<%= @nested.to_yaml %><%= @list.to_json %>'),
    inline_template('<%= @facts["os"].frozen? %> <%= @os["family"] %>'),
    inline_template('<%= instance_variable_get("@" + "list").size %>'),
    inline_template('<%= instance_variables.include?(:@list) %>'),
    inline_template('<%= binding.eval("@li" + "st").size %>'),
    inline_template('<%= 2**70 %> <%= 1e20 %> <%= nil %> <%= :a %>'),
  ])
}
node 'error_erb_values_1' {
  $list = [1, undef, 'a']
  show([inline_template('<%= list %>')])
}
node 'error_erb_values_2' { show([inline_template('<% @facts["os"]["x"] = 1 %>')]) }
node 'error_erb_values_3' { show([inline_template('<% if %>')]) }

node 'ok_erb_scope' {
  $here = 'node'
  show([
    inline_template('<%= scope["here"] %> <%= scope.lookupvar("::os")["name"] %>'),
    inline_template('<%= has_variable?("here") %> <%= scope.exist?("nope") %> <%= scope.include?("here") %>'),
    inline_template('<%= scope.to_hash.key?("here") %>'),
    inline_template('<%= scope.call_function("map", [[1, 2]]) { |x| x * 2 } %>'),
    inline_template('<%= scope.function_sprintf(["%03d", 1]) %>'),
    inline_template('<%= scope.call_function("template", ["shapes/plain.erb"]) %>'),
    inline_template('<%= classes.sort %> <%= all_tags.include?("node") %>'),
    inline_template('<%= scope.compiler.node.name == @trusted["certname"] %> <%= scope.environment.name %>'),
    inline_template('<%= Puppet::Util::Package.versioncmp("1.10", "1.9") %>'),
    [inline_template('<% scope.setvar("made", [1]) %>'), getvar('made')],
    [1].map |$x| { inline_template('<%= @x %>') },
  ])
}
node 'error_erb_scope_1' { show([inline_template('<%= scope.function_sprintf("%d") %>')]) }
node 'version_erb_scope_1' { show([inline_template('<%= scope["nope"].inspect %>')]) }

node 'ok_erb_text' {
  show([
    inline_template("a\n  <%- x = 1 -%>\r\nb<%% c %%>\n% d\n", '<%= defined?(x).inspect %>'),
    inline_template("<%# note %>\n<% # code %>kept?\n"),
    inline_template("<%= 'é'.length %> <%= 'é'.encoding %>"),
    inline_template('<% def helper(n) = n + 1 %><%= helper(1) %>'),
    inline_template('<% require "ipaddr" %><%= IPAddr.new("10.1.2.3/8").to_range.last %>'),
    inline_template('<%= Digest::MD5.hexdigest("a") %> <%= Base64.encode64("a") %> <%= Set[1].size %>'),
    inline_template('a<% _erbout << "b" %>'),
    inline_template('a<% return "early" %>b'),
    template('shapes/plain.erb', 'shapes/plain.erb'),
  ])
}
