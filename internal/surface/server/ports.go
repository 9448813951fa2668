package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/secure"
)

func (s *Server) portRoutes() {
	route(s, ScopeRead, "GET /tasks/{id}/ports", "listPorts", "The ports that the task's commands listen on, or did when it stopped", s.listPorts)
	route(s, ScopeWrite, "POST /tasks/{id}/ports/{port}/ticket", "createTicket", "An address that signs a browser in to a port's preview", func(ctx context.Context, c *Caller, in *struct {
		TaskID
		Port int `path:"port" minimum:"1" maximum:"65535"`
		Body *TicketWish
	}) (Ticket, error) {
		return s.ticket(exchangeOf(ctx).r, c, in.ID, in.Port, orZero(in.Body).Path)
	}, explained("It works once, within a minute. Opening it wakes a sleeping sandbox."))
	// A preview that is opened by its plain address comes here for its ticket.
	s.handle(ScopeWrite, "GET /previews/{id}/{port}", func(w http.ResponseWriter, r *http.Request, c *Caller) error {
		port, err := strconv.ParseUint(r.PathValue("port"), 10, 16)
		if err != nil || port == 0 {
			return invalid("a port is a number from 1 to 65535")
		}
		ticket, err := s.ticket(r, c, r.PathValue("id"), int(port), r.URL.Query().Get("path"))
		if err == nil {
			http.Redirect(w, r, ticket.URL, http.StatusSeeOther)
		}
		return err
	})
}

// ShownPort is a port with the address of its preview.
type ShownPort struct {
	belay.Port
	URL string `json:"url" doc:"It stays the same for the task's life. A browser needs a ticket to get in."`
}

// PortList has a task's ports in order.
type PortList struct {
	Ports       []ShownPort `json:"ports" nullable:"false"`
	Awake       bool        `json:"awake" doc:"Whether the task has a sandbox now."`
	Unavailable string      `json:"unavailable,omitempty" doc:"Why previews have no address on this server."`
}

// TicketWish says where in a preview to begin.
type TicketWish struct {
	Path string `json:"path,omitempty" maxLength:"4096" doc:"A path with its query, if not /."`
}

// Ticket lets one browser into one preview.
type Ticket struct {
	URL string `json:"url"`
}

func (s *Server) listPorts(ctx context.Context, c *Caller, in *TaskID) (PortList, error) {
	t, err := c.Client.Task(ctx, in.ID)
	if err != nil {
		return PortList{}, err
	}
	ports, awake, err := c.Client.Ports(ctx, t.ID)
	list := PortList{Ports: []ShownPort{}, Awake: awake}
	origins, unavailable := s.previewOrigins(exchangeOf(ctx).r)
	if unavailable != nil {
		list.Unavailable = unavailable.Error()
	}
	for _, p := range ports {
		list.Ports = append(list.Ports, ShownPort{p, origins.of(t.ID, p.Port)})
	}
	return list, err
}

func (s *Server) ticket(r *http.Request, c *Caller, id string, port int, path string) (Ticket, error) {
	of, err := s.sightOf(r, c, id)
	if err != nil {
		return Ticket{}, err
	}
	start, err := url.Parse("http://preview/" + strings.TrimPrefix(path, "/"))
	if err != nil {
		return Ticket{}, invalid("%q is no path", path)
	}
	origins, err := s.previewOrigins(r)
	if err != nil {
		return Ticket{}, err
	}
	of.origin, of.port = origins.of(of.task, port), port
	secret, err := s.issueTicket(r.Context(), of, strings.TrimPrefix(start.String(), "http://preview"))
	return Ticket{of.origin + entrance + secret}, err
}

// origins is a pattern of origins, with a * for the first label.
type origins string

func (o origins) of(task string, port int) string {
	return strings.Replace(string(o), "*", fmt.Sprintf("%d-%s", port, task), 1)
}

// previewOrigins says where previews lie for whoever makes a request. They keep its port, which a tunnel may have changed.
func (s *Server) previewOrigins(r *http.Request) (origins, error) {
	asked, domain := url.URL{Host: r.Host}, s.owner.Client().Previews().Domain
	if domain == "" && secure.Loopback(&asked) {
		domain = "localhost"
	} else if domain == "" {
		return "", refuse(http.StatusConflict, "no_previews", "from another machine, previews need a domain of their own; the server's owner can set previews.domain")
	}
	if asked.Port() != "" {
		domain = net.JoinHostPort(domain, asked.Port())
	}
	return origins(s.auth.url.Scheme + "://*." + domain), nil
}

// framing returns a policy of the workbench's that lets it frame previews too.
func (s *Server) framing(r *http.Request, policy string) string {
	previews, _ := s.previewOrigins(r)
	return strings.Replace(policy, "frame-src 'self'", strings.TrimSpace("frame-src 'self' "+string(previews)), 1)
}
