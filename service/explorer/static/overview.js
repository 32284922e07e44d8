// On a large store the statistics take longer than the rest. They are put in when they come.

import { request, say } from "./site.js";

while (document.querySelector("#statistics[aria-busy]")) {
  await new Promise((resume) => setTimeout(resume, 1000));
  try {
    const html = await (await request(location.href)).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    if (page.querySelector("#statistics[aria-busy]")) continue;
    for (const id of ["totals", "statistics"]) {
      document.getElementById(id).replaceWith(page.getElementById(id) ?? "");
    }
  } catch (error) {
    const place = document.querySelector("#statistics .busy");
    place.className = "error";
    say(place, `The statistics could not be counted. ${error.message}`);
    break;
  }
}
